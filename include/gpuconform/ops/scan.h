#pragma once

#include "gpuconform/ops/row_op.h"

namespace gpuconform {

/// The inclusive prefix sums of each line.
struct Scan : AxisOp {
  static constexpr std::string_view kName = "scan";

  [[nodiscard]] std::vector<Family> families() const;

  Fields fields() { return matrixFields({{"axis", axis}}); }
  void check() const;
};

}  // namespace gpuconform
