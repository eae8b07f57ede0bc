#pragma once

#include <cmath>
#include <limits>

#include "../inputs/support.h"
#include "src/inputs/inputs.h"
#include "src/inputs/read_case.h"
#include "src/inputs/source.h"
#include "src/oracle/elementwise/division_reference.h"
#include "src/oracle/judge.h"
#include "src/oracle/sum/finished_reference.h"
#include "src/support/spread.h"

namespace gpuconform {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

inline void PrintTo(Status status, std::ostream* stream) { *stream << nameOf(status); }

inline Case caseOf(const std::string& text) {
  std::vector<std::string> notes;
  return readCase(text, notes);
}

template <class Kind = SumReference>
Kind referenceOf(const std::string& text) {
  const Case anyCase = caseOf(text);
  return {anyCase, makeInputs(anyCase, 1)};
}

inline std::shared_ptr<const Reference> anyReferenceOf(const Case& anyCase) {
  return makeReference(anyCase, makeInputs(anyCase, 1));
}

inline const SumReference& sumsOf(const Reference& reference) {
  const auto* finished = dynamic_cast<const FinishedReference*>(&reference);
  return finished != nullptr ? finished->sums() : dynamic_cast<const SumReference&>(reference);
}

/// Row by row, with the zeros that a sparse matrix does not store.
inline std::vector<double> denseValuesOf(const Array& array) {
  if (!array.pattern()) return valuesOf(array);
  const Layout rowMajor = Layout::rowMajor(array.shape());
  std::vector<double> values(rowMajor.count());
  for (Index i = 0; i < array.size(); ++i) values[rowMajor.positionOf(array.coordinatesOf(i))] += array[i];
  return values;
}

inline std::vector<double> resultOf(const std::string& text) {
  return denseValuesOf(anyReferenceOf(caseOf(text))->expected());
}

/// A case and a subject's output on it, which is Eigen's until a test changes it.
struct Attempt {
  explicit Attempt(const std::string& text, const Traits& declared = {})
      : Attempt(anyReferenceOf(caseOf(text)), declared) {}
  explicit Attempt(std::shared_ptr<const Reference> given, const Traits& declared = {})
      : owned(std::move(given)), traits(declared) {
    const Array& expected = reference.expected();
    output = expected.pattern() ? expected.clone() : reference.oldOutput().clone();
    if (!expected.pattern()) copyElements(expected, output);
  }

  [[nodiscard]] const SumReference& sums() const { return sumsOf(reference); }
  [[nodiscard]] Standard standard() const {
    return {tolerances.lookup(opNameOf(reference.anyCase()), precisionOf(reference.anyCase()), "mine"), traits};
  }
  [[nodiscard]] Judgement judgement() const { return judge(reference, output, standard()); }
  [[nodiscard]] Status status() const { return judgement().status; }
  [[nodiscard]] Status statusWith(Index position, double value) const {
    output.set(position, value);
    return status();
  }

  std::shared_ptr<const Reference> owned;
  const Reference& reference = *owned;
  Traits traits;
  Tolerances tolerances;
  Array output;
};

}  // namespace gpuconform
