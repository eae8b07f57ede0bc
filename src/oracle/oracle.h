#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/oracle/reference.h"

namespace gpuconform {

class Evidence;

/// The words for a cause, if it explains a failure.
using Explanation = std::optional<std::string>;

/// One kind of fault, and its test.
struct Hypothesis {
  std::string_view id;
  /// Those of a higher rank explain more loosely, and are tried only if none of a lower rank fits.
  int rank;
  Explanation (*test)(const Evidence&);
};

/// How to gather the evidence on a failed case.
struct Inquiry {
  /// The same shape with telling data: on small integers, many faults give the same output by chance.
  std::optional<Case> witness;
  Index elementsToObserve;
  /// Whether the witness is wrong where the failure is. If not, its values decide where.
  bool faultsKeepTheirPlaces;
};

/// What counts as right, for one kind of op. The engine, the reports and the diagnosis know no more of a kind than this
/// class, Reference and PassRule.
class Oracle {
 public:
  virtual ~Oracle() = default;

  /// The storage of every operand of a checked case, as a subject finds it: gaps hold poison, and so does an output
  /// that must not be read. A CSR output is left empty.
  [[nodiscard]] virtual std::vector<Array> makeInputs(const Case& anyCase, std::uint64_t seed) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Reference> makeReference(Case anyCase,
                                                                       std::vector<Array> operands) const = 0;

  /// Why the standard cannot judge this case, if it cannot.
  [[nodiscard]] virtual std::optional<std::string> whyNotJudged(const Case& anyCase,
                                                                const Standard& standard) const = 0;
  /// Whether all correct code gives the same bits.
  [[nodiscard]] virtual bool isExact(const Case& anyCase) const = 0;

  [[nodiscard]] virtual Inquiry inquiryInto(const Case& failed) const = 0;
  /// By rising rank.
  [[nodiscard]] virtual std::span<const Hypothesis> hypotheses(const Case& anyCase) const = 0;
};

// One for each base of the ops.
const Oracle& oracleOfKind(const SumOp& op);
const Oracle& oracleOfKind(const DivisionOp& op);
const Oracle& oracleOfKind(const RowOp& op);

const Oracle& oracleOf(const Case& anyCase);

// These ask the oracle of the case.
std::vector<Array> makeInputs(const Case& anyCase, std::uint64_t seed);
std::shared_ptr<const Reference> makeReference(const Case& anyCase, std::vector<Array> operands);
std::optional<std::string> whyNotJudged(const Case& anyCase, const Standard& standard);

}  // namespace gpuconform
