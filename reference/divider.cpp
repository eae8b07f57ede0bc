#include "reference/ops.h"

namespace gpuconform {

// A float quotient that is first rounded to double still comes out correctly rounded.
double Divider::quotient(double x, double y) const {
  if (!reciprocalError) return roundTo(precision, x / y);
  double reciprocal = roundTo(precision, 1 / y);
  if (std::isnormal(reciprocal)) reciprocal += *reciprocalError * ulpOf(precision, reciprocal);
  return roundTo(precision, x * reciprocal);
}

}  // namespace gpuconform
