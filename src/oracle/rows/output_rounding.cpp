#include "src/oracle/rows/output_rounding.h"

#include <cmath>
#include <set>

#include "gpuconform/ops/case.h"

namespace gpuconform::rows {
namespace {

// Values that are close together may err alike, so they count once.
class Witnesses {
 public:
  void add(double value) {
    if (!areEnough()) sizes_.insert(roundTo(Precision::kBfloat16, std::abs(value)));
  }
  [[nodiscard]] bool areEnough() const { return sizes_.size() == kEnough; }

 private:
  static constexpr std::size_t kEnough = 32;
  std::set<double> sizes_;
};

}  // namespace

bool isCutThroughout(const RowReference& reference, const Array& actual) {
  constexpr double kUnitsOfWideSteps = 1.0 / 256;
  const Precision output = actual.precision();
  if (!formatOf(output).isNarrowFloat()) return false;
  Witnesses witnesses;
  for (Index block = 0; block < reference.blocks(); ++block) {
    const auto estimates = reference.estimatesOfBlock(block, reference.strict());
    const Row values = reference.valuesOfBlock(block, actual);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Estimate& right = (*estimates)[i];
      if (right.isFree || !std::isfinite(right.value) || !std::isfinite(values[i])) continue;
      const double lost = static_cast<double>(std::abs(right.value)) - std::abs(values[i]);
      const double step = ulpOf(output, values[i]);
      const double slack = kUnitsOfWideSteps * right.unit;
      if (lost < -slack || lost > step + slack) return false;
      // Equal weights that round down can take 5/6 of a step off a mean of a few values, and a whole step off one.
      const bool isWitness = lost > 0.86 * step + slack && lost < 0.97 * step;
      if (isWitness && std::abs(values[i]) >= formatOf(output).smallestNormal) witnesses.add(values[i]);
    }
  }
  return witnesses.areEnough();
}

bool holdsOnlyInputValues(const RowReference& reference, const Array& actual) {
  const Precision input = precisionOf(reference.anyCase());
  if (isWide(input) || !isWide(actual.precision())) return false;
  Witnesses witnesses;
  for (Index i = 0; i < actual.size(); ++i) {
    if (!sameValue(roundTo(input, actual[i]), actual[i])) return false;
    const double right = reference.expected()[i];
    const bool isNormal = std::abs(right) >= formatOf(input).smallestNormal;
    if (isNormal && std::abs(roundTo(input, right) - right) > ulpOf(input, right) / 4) witnesses.add(right);
  }
  return witnesses.areEnough();
}

}  // namespace gpuconform::rows
