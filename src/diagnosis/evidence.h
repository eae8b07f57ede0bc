#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "src/diagnosis/diagnosis.h"

namespace gpuconform {

/// One output element of a trial. For a division, the sum's one term holds x and y.
struct Observation {
  const Trial* trial;
  Index position;
  bool isBad;
  Sum sum;
  long double right;  ///< the correct value
  double actual;
};

/// Whether a fault would show in every element, as one of arithmetic does, or may be confined to some.
enum class Reach : std::uint8_t { kEverywhere, kBadElements };

/// What hypotheses are tested against: a sample of the failed output, and of a witness. The witness is the same
/// subject on the same shape with telling data. On small integers many faults give the same output by chance; on
/// random significands they do not.
class Evidence {
 public:
  Evidence(const Trial& failure, const Rerun& rerun);

  [[nodiscard]] const Trial& failure() const { return failure_; }
  [[nodiscard]] const Case& anyCase() const { return failure_.reference->anyCase(); }
  [[nodiscard]] Precision precision() const { return precisionOf(anyCase()); }
  [[nodiscard]] bool isOfDivision() const { return partOf<DivisionOp>(anyCase()) != nullptr; }

  /// Those of the witness come first.
  [[nodiscard]] const std::vector<Observation>& observations() const { return observations_; }

  /// A run of the subject on another case, or on the failed one with `settings` applied; nothing if it cannot be tried.
  [[nodiscard]] std::optional<Trial> rerun(const Case& other) const { return rerun_ ? rerun_(other) : std::nullopt; }
  [[nodiscard]] std::optional<Trial> rerunWith(std::string_view settings) const;
  [[nodiscard]] bool passes(const Case& other) const;
  [[nodiscard]] bool passesWith(std::string_view settings) const;

  /// How far correct code may miss `value`, which is that of `sum`, before its last rounding.
  [[nodiscard]] long double roundingOf(const Sum& sum, long double value) const;

  /// For sums: by how many bits `model` predicts the observations better than the correct sums do. Nothing if it
  /// misses any by more than rounding, or gains so little that the best of `candidates` could do as well by chance.
  using SumModel = std::function<Sum(const Observation&)>;
  [[nodiscard]] std::optional<double> fit(const SumModel& model, Reach reach, Index candidates = 1) const;

  /// For divisions: whether `couldGive(observation, x, y)` holds for all observations.
  [[nodiscard]] bool fitsAll(const std::function<bool(const Observation&, double x, double y)>& couldGive) const;

 private:
  void observe(const Trial& trial, Index position, bool isBad);

  const Trial& failure_;
  Rerun rerun_;
  std::optional<Trial> witness_;
  std::vector<Observation> observations_;
};

/// The same value and, for a zero, the same sign.
inline bool isIdentical(double left, double right) {
  return sameValue(left, right) && (left != 0 || std::signbit(left) == std::signbit(right));
}

}  // namespace gpuconform
