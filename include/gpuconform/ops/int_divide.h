#pragma once

#include "gpuconform/ops/division_op.h"

namespace gpuconform {

/// The whole quotient of x / y under a rule, as a floating-point number.
struct IntDivide : DivisionOp {
  static constexpr std::string_view kName = "int_divide";
};

}  // namespace gpuconform
