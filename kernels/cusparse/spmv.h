#pragma once

#include "kernels/cusparse/handover.h"

namespace gpuconform::cusparse {

inline void multiply(const UntypedCall<Spmv>& call, cusparseSpMVAlg_t algorithm, const Handover& way) {
  const auto describeVector = [](Index size, const DeviceOperand& vector) {
    return own<cusparseDnVecDescr_t>(
        [&](auto* made) { check(cusparseCreateDnVec(made, size, vector.data, cudaTypeOf(*vector.precision))); },
        cusparseDestroyDnVec);
  };
  const SparseFactor a = sparseFactorOf(call, way);
  const auto x = describeVector(call.op.k, call.operand("x"));
  const auto y = describeVector(call.op.m, call.output());
  const Scalars scalars(call.op);
  const auto invoke = [&](auto function, auto last) {
    check(function(handleFor(call), a.operation, scalars.alpha(), a.matrix.get(), x.get(), scalars.beta(), y.get(),
                   cudaTypeOf(wideTypeOf(call.op.precision)), algorithm, last));
  };
  std::size_t bytes = 0;
  invoke(cusparseSpMV_bufferSize, &bytes);
  void* buffer = call.workspace(bytes);
  if (way.preprocesses) invoke(cusparseSpMV_preprocess, buffer);
  invoke(cusparseSpMV, buffer);
}

}  // namespace gpuconform::cusparse
