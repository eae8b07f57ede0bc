#pragma once

#include "kernels/cusparse/common.h"

namespace gpuconform::cusparse {

template <class T>
void multiply(const Call<Spmv, T>& call, cusparseSpMVAlg_t algorithm, IndexFormat format) {
  const auto describeVector = [](Index size, const T* values) {
    return own<cusparseDnVecDescr_t>(
        [&](auto* made) { check(cusparseCreateDnVec(made, size, const_cast<T*>(values), kCudaType<T>)); },
        cusparseDestroyDnVec);
  };
  const auto a = describeInput(call, call.a, format);
  const auto x = describeVector(call.op.k, call.x);
  const auto y = describeVector(call.op.m, call.y);
  const T alpha = call.alpha(), beta = call.beta();
  const auto invoke = [&](auto function, auto last) {
    check(function(handle(), operation(call.op.transposesA()), &alpha, a.get(), x.get(), &beta, y.get(), kCudaType<T>,
                   algorithm, last));
  };
  std::size_t bytes = 0;
  invoke(cusparseSpMV_bufferSize, &bytes);
  invoke(cusparseSpMV, call.workspace(bytes));
}

}  // namespace gpuconform::cusparse
