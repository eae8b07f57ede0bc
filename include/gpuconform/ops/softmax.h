#pragma once

#include "gpuconform/ops/row_op.h"

namespace gpuconform {

/// exp(x) over the sum of exp(x) in its line, or with `log` the logarithm of that. x may hold -infinity.
struct Softmax : AxisOp {
  static constexpr std::string_view kName = "softmax";

  bool log = false;

  [[nodiscard]] static std::vector<Family> families();

  Fields fields() { return matrixFields({{"axis", axis}, {"log", log}}); }
  void check() const;
};

}  // namespace gpuconform
