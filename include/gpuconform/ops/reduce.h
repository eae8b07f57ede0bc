#pragma once

#include "gpuconform/ops/row_op.h"

namespace gpuconform {

enum class Reduction : std::uint8_t { kSum, kMean, kMax, kMin, kArgmax };
inline Names namesOf(Reduction /*tag*/) { return {"sum", "mean", "max", "min", "argmax"}; }

/// One value of each line, in a packed vector y. A NaN counts as both the largest and the smallest value. argmax gives
/// any position of the largest as int32, so its y is null: it writes to call.output().as<std::int32_t>().
struct Reduce : AxisOp {
  static constexpr std::string_view kName = "reduce";

  Reduction fn = Reduction::kSum;

  [[nodiscard]] bool addsUp() const { return fn == Reduction::kSum || fn == Reduction::kMean; }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): see Op
  [[nodiscard]] Precision outputType() const { return out == kImpliedType ? defaultOutput() : out; }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): see Op
  [[nodiscard]] Features features() const { return Features().set(Feature::kOut, outputType() != defaultOutput()); }
  [[nodiscard]] std::vector<Family> families() const;

  Fields fields();
  void check() const;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): see Op
  [[nodiscard]] Operands operands() const;

 private:
  [[nodiscard]] Precision defaultOutput() const { return fn == Reduction::kArgmax ? Precision::kInt32 : precision; }
};

}  // namespace gpuconform
