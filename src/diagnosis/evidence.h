#pragma once

#include <any>
#include <optional>
#include <vector>

#include "src/diagnosis/diagnosis.h"

namespace gpuconform {

/// One output element of a trial.
struct Observation {
  const Trial* trial;
  Index position;
  bool isBad;
  std::any parts;     ///< of its Definition
  long double right;  ///< the correct value
  double actual;
};

/// What hypotheses are tested against: a sample of the failed output, and of the same subject's on the witness of an
/// Inquiry.
class Evidence {
 public:
  Evidence(const Trial& failure, const Rerun& rerun);

  [[nodiscard]] const Trial& failure() const { return failure_; }
  [[nodiscard]] const Case& anyCase() const { return failure_.reference->anyCase(); }
  [[nodiscard]] Precision precision() const { return precisionOf(anyCase()); }
  [[nodiscard]] Precision wideType() const { return wideTypeOf(precision()); }
  [[nodiscard]] Precision outputType() const { return failure_.reference->precision(); }

  /// Those of the witness come first.
  [[nodiscard]] const std::vector<Observation>& observations() const { return observations_; }

  /// A run of the subject on another case, or on the failed one with `settings` applied; nothing if it cannot be tried.
  /// A family among the settings takes the place of the user's files, and only then may they change a size.
  [[nodiscard]] std::optional<Trial> rerun(const Case& other) const { return rerun_ ? rerun_(other) : std::nullopt; }
  [[nodiscard]] std::optional<Trial> rerunWith(std::string_view settings) const;
  [[nodiscard]] bool passes(const Case& other) const;
  [[nodiscard]] bool passesWith(std::string_view settings) const;

  /// Whether `holds(values, position)` for the bad elements that were observed in the failure itself.
  [[nodiscard]] bool holdsForAllBad(bool (*holds)(const Array&, Index)) const;

  /// What the hypotheses of an oracle all make of the evidence. It is built once.
  template <class Digest>
  [[nodiscard]] const Digest& digest() const {
    if (!digest_.has_value()) digest_.emplace<Digest>(*this);
    return std::any_cast<const Digest&>(digest_);
  }

 private:
  void observe(const Trial& trial, Index position, bool isBad);

  const Trial& failure_;
  Rerun rerun_;
  std::optional<Trial> witness_;
  std::vector<Observation> observations_;
  mutable std::any digest_;
};

/// The same value and, for a zero, the same sign.
inline bool isIdentical(double left, double right) {
  return sameValue(left, right) && (left != 0 || std::signbit(left) == std::signbit(right));
}

}  // namespace gpuconform
