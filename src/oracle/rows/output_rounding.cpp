#include "src/oracle/rows/output_rounding.h"

#include <cmath>
#include <set>

#include "gpuconform/ops/case.h"

namespace gpuconform::rows {
namespace {

// Equal values round alike, so they count once.
class Signs {
 public:
  void add(double value) {
    if (!areEnough()) sizes_.insert(std::abs(value));
  }
  [[nodiscard]] bool areEnough() const { return sizes_.size() == kEnough; }

 private:
  static constexpr std::size_t kEnough = 64;
  std::set<double> sizes_;
};

}  // namespace

bool isCutThroughout(const RowReference& reference, const Array& actual) {
  constexpr double kUnitsOfWideSteps = 1.0 / 256;
  const Precision output = actual.precision();
  if (!formatOf(output).isNarrowFloat()) return false;
  Signs signs;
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
      if (lost > step / 2 + slack && std::abs(values[i]) >= formatOf(output).smallestNormal) signs.add(values[i]);
    }
  }
  return signs.areEnough();
}

bool holdsOnlyInputValues(const RowReference& reference, const Array& actual) {
  const Precision input = precisionOf(reference.anyCase());
  if (isWide(input) || !isWide(actual.precision())) return false;
  Signs signs;
  for (Index i = 0; i < actual.size(); ++i) {
    if (!sameValue(roundTo(input, actual[i]), actual[i])) return false;
    const double right = reference.expected()[i];
    const bool isNormal = std::abs(right) >= formatOf(input).smallestNormal;
    if (isNormal && std::abs(roundTo(input, right) - right) > ulpOf(input, right) / 4) signs.add(right);
  }
  return signs.areEnough();
}

}  // namespace gpuconform::rows
