#pragma once

#include "gpuconform/ops/division_op.h"

namespace gpuconform {

/// The remainder of x / y under a rule.
struct Modulus : DivisionOp {
  static constexpr std::string_view kName = "modulus";
};

}  // namespace gpuconform
