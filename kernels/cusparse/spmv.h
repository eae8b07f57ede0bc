#pragma once

#include "kernels/cusparse/common.h"

namespace gpuconform::cusparse {

inline void multiply(const UntypedCall<Spmv>& call, cusparseSpMVAlg_t algorithm, IndexFormat format) {
  const auto describeVector = [](Index size, const DeviceOperand& vector) {
    return own<cusparseDnVecDescr_t>(
        [&](auto* made) { check(cusparseCreateDnVec(made, size, vector.data, cudaTypeOf(*vector.precision))); },
        cusparseDestroyDnVec);
  };
  const auto a = describeInput(call, call.operand("a"), format);
  const auto x = describeVector(call.op.k, call.operand("x"));
  const auto y = describeVector(call.op.m, call.output());
  const Scalars scalars(call.op);
  const auto invoke = [&](auto function, auto last) {
    check(function(handle(), operation(call.op.transposesA()), scalars.alpha(), a.get(), x.get(), scalars.beta(),
                   y.get(), cudaTypeOf(wideTypeOf(call.op.precision)), algorithm, last));
  };
  std::size_t bytes = 0;
  invoke(cusparseSpMV_bufferSize, &bytes);
  invoke(cusparseSpMV, call.workspace(bytes));
}

}  // namespace gpuconform::cusparse
