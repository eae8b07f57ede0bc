#pragma once

#include <array>
#include <optional>
#include <vector>

#include "reference/ops.h"
#include "src/oracle/result_size.h"
#include "src/oracle/sum/line_scales.h"
#include "src/oracle/sum/plain_sum_sample.h"
#include "src/support/lazy.h"

namespace gpuconform {

enum class Norm : std::uint8_t { kAbsolute, kEuclidean };

/// The definition of a sum op's output elements, for any inputs.
class Sums {
 public:
  Sums(const Case& anyCase, const std::vector<Array>& operands);

  [[nodiscard]] Sum at(const Indices& coordinates) const;

 private:
  TermSource terms_;
  Array old_;
  double alpha_;
  double beta_;
};

/// A case, its inputs, and what is known about its right result. Every subject, variant and rerun shares one.
/// A `position` counts the elements of expected(), which has no gaps. Several threads may use it at once.
class Reference {
 public:
  Reference(Case anyCase, std::vector<Array> operands);

  [[nodiscard]] const Case& anyCase() const { return case_; }
  [[nodiscard]] Precision precision() const { return expected_.precision(); }

  /// The storage that a subject starts from.
  [[nodiscard]] const std::vector<Array>& operands() const { return operands_; }
  [[nodiscard]] const Operand& output() const { return output_; }
  [[nodiscard]] const Array& oldOutput() const { return oldOutput_; }
  /// For sum ops.
  [[nodiscard]] Factors factors() const { return factorsOf(case_, operands_); }

  /// Eigen's result in the precision of the case.
  [[nodiscard]] const Array& expected() const { return expected_; }
  [[nodiscard]] const ResultSize& resultSize() const;
  /// For dense sum ops: the result of plain loops, with alpha applied to the sums. It takes a few products' time.
  [[nodiscard]] std::optional<Array> resultInOrder(const PlainOrder& order) const;

  /// For sum ops: L or Q of every element, and the number of its non-zero terms. They come from float products of
  /// the rescaled inputs, so they are a little off, and too small where terms underflow there.
  /// Both are zero outside a triangle and on the diagonal of a self product, which need the definition.
  [[nodiscard]] const Array& scales(Norm norm) const;
  [[nodiscard]] const Array& termCounts() const;

  /// Cheaper answers, where the case has them: the count that all elements share, and coarser scales.
  [[nodiscard]] std::optional<Index> commonTermCount() const;
  [[nodiscard]] const std::optional<LineScales>& lineScales() const;

  [[nodiscard]] const PlainSumSample& plainSumSample() const;
  /// It can take half a second, so it is kept for the next subject.
  [[nodiscard]] Yardstick yardstickOfAllOrders(const SampledSum& element) const;
  [[nodiscard]] Sum sumAt(const Indices& coordinates) const;
  [[nodiscard]] Sum sumAt(Index position) const { return sumAt(expected_.coordinatesOf(position)); }

  /// For division ops: the operands of an element, and its value under some way to divide.
  [[nodiscard]] Term operandsAt(Index position) const;
  [[nodiscard]] double divide(const Divider& divider, Term operands) const;

 private:
  Case case_;
  std::vector<Array> operands_;
  Operand output_;
  Array oldOutput_;
  Array expected_;
  Lazy<ResultSize> resultSize_;
  std::array<Lazy<Array>, 2> scales_;
  Lazy<Array> termCounts_;
  Lazy<bool> hasEveryTerm_;
  Lazy<std::optional<LineScales>> lineScales_;
  Lazy<PlainSumSample> plainSumSample_;
  LazyMap<Index, Yardstick> yardsticksOfAllOrders_;
  Lazy<Sums> sums_;
};

}  // namespace gpuconform
