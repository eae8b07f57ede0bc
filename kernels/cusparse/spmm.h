#pragma once

#include "kernels/cusparse/common.h"

namespace gpuconform::cusparse {

template <class T>
void multiply(const Call<Spmm, T>& call, cusparseSpMMAlg_t algorithm, IndexFormat format) {
  const Spmm& op = call.op;
  const auto describeDense = [&](Index rows, Index leading, const T* values) {
    const cusparseOrder_t order = op.isRowMajor() ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
    return own<cusparseDnMatDescr_t>(
        [&](auto* made) {
          check(cusparseCreateDnMat(made, rows, op.n, leading, const_cast<T*>(values), kCudaType<T>, order));
        },
        cusparseDestroyDnMat);
  };
  const auto a = describeInput(call, call.a, format);
  const auto b = describeDense(op.k, op.ldb(), call.b);
  const auto c = describeDense(op.m, op.ldc(), call.c);
  const T alpha = call.alpha(), beta = call.beta();
  const auto invoke = [&](auto function, auto last) {
    check(function(handle(), operation(op.transposesA()), operation(false), &alpha, a.get(), b.get(), &beta, c.get(),
                   kCudaType<T>, algorithm, last));
  };
  std::size_t bytes = 0;
  invoke(cusparseSpMM_bufferSize, &bytes);
  invoke(cusparseSpMM, call.workspace(bytes));
}

}  // namespace gpuconform::cusparse
