#include "reference/division.h"
#include "reference/ops.h"

namespace gpuconform {

Array divide(const Modulus& op, const Array& x, const Array& y) {
  return evaluateDivision(op, x, y, [&]<class T>(const Column<T>& left, const Column<T>& right) -> Column<T> {
    if (op.rule == Rule::kNaive) return left - floorOf<T>(left / right) * right;
    Column<T> remainder = fmodOf(left, right);
    if (op.rule == Rule::kTrunc) return remainder;
    return remainder.binaryExpr(right, [](T rest, T divisor) {
      const T adjusted = rest + (adjustmentOf(rest, divisor) != 0 ? divisor : 0);
      return rest == 0 ? std::copysign(T{0}, divisor) : adjusted;
    });
  });
}

double divide(const Modulus& /*op*/, const Divider& divider, double x, double y) {
  if (divider.rule == Rule::kNaive || divider.startsFromQuotient) {
    const auto rounded = [&](double value) { return roundTo(divider.precision, value); };
    const double ratio = divider.quotient(x, y);
    const double whole = divider.rule == Rule::kTrunc ? std::trunc(ratio) : std::floor(ratio);
    if (!divider.fused) return rounded(x - rounded(whole * y));
    return rounded(withType(wideTypeOf(divider.precision), [&]<class T>(T) -> double {
      return std::fma(static_cast<T>(-whole), static_cast<T>(y), static_cast<T>(x));
    }));
  }
  const auto remainder = static_cast<double>(std::fmod(static_cast<long double>(x), y));
  if (divider.rule == Rule::kTrunc || std::signbit(remainder) == std::signbit(y)) return remainder;
  return remainder == 0 ? -remainder : roundTo(divider.precision, remainder + y);
}

}  // namespace gpuconform
