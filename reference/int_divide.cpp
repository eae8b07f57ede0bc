#include "reference/division.h"
#include "reference/ops.h"

namespace gpuconform {

Array divide(const IntDivide& op, const Array& x, const Array& y) {
  return evaluateDivision(op, x, y, [&]<class T>(const Column<T>& left, const Column<T>& right) -> Column<T> {
    const Column<T> ratio = left / right;
    if (op.rule == Rule::kNaive) return floorOf(ratio);
    if (op.rule == Rule::kTrunc) return truncOf(ratio);
    const Column<T> remainder = fmodOf(left, right);
    const Column<T> adjustment =
        remainder.binaryExpr(right, [](T rest, T divisor) { return adjustmentOf(rest, divisor); });
    const Column<T> nearlyWhole = (left - remainder) / right - adjustment;
    const Column<T> whole = nearlyWhole.binaryExpr(ratio, [](T nearly, T plain) {
      const T below = std::floor(nearly);
      const T nearest = below + (nearly - below > T{0.5} ? T{1} : T{0});
      return nearly == 0 ? std::copysign(T{0}, plain) : nearest;
    });
    return (right == 0).select(ratio, whole);
  });
}

double divide(const IntDivide& /*op*/, const Divider& divider, double x, double y) {
  const double ratio = divider.quotient(x, y);
  if (divider.rule == Rule::kTrunc) return std::trunc(ratio);
  if (divider.rule == Rule::kNaive || divider.startsFromQuotient || y == 0) return std::floor(ratio);
  const auto rounded = [&](double value) { return roundTo(divider.precision, value); };
  const auto remainder = static_cast<double>(std::fmod(static_cast<long double>(x), y));
  const bool crossesZero = remainder != 0 && std::signbit(remainder) != std::signbit(y);
  const double nearlyWhole = rounded(divider.quotient(rounded(x - remainder), y) - (crossesZero ? 1 : 0));
  if (nearlyWhole == 0) return std::copysign(0.0, ratio);
  const double below = std::floor(nearlyWhole);
  return nearlyWhole - below > 0.5 ? below + 1 : below;
}

}  // namespace gpuconform
