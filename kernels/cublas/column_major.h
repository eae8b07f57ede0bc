#pragma once

#include "gpuconform/ops/gemm.h"
#include "gpuconform/worker/call.h"

namespace gpuconform {

/// A product as a column-major library takes it.
struct ColumnMajorGemm : Gemm {
  bool isSwapped;

  explicit ColumnMajorGemm(const Gemm& op)
      : Gemm(op.isRowMajor() ? op.inOtherLayout() : op), isSwapped(op.isRowMajor()) {}

  [[nodiscard]] const void* aOf(const UntypedCall<Gemm>& call) const {
    return call.operand(isSwapped ? "b" : "a").data;
  }
  [[nodiscard]] const void* bOf(const UntypedCall<Gemm>& call) const {
    return call.operand(isSwapped ? "a" : "b").data;
  }
};

}  // namespace gpuconform
