#pragma once

#include "kernels/cusparse/common.h"

namespace gpuconform::cusparse {

inline void multiply(const UntypedCall<Spmm>& call, cusparseSpMMAlg_t algorithm, IndexFormat format) {
  const Spmm& op = call.op;
  const auto describeDense = [&](Index rows, Index leading, const DeviceOperand& matrix) {
    const cusparseOrder_t order = op.isRowMajor() ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
    return own<cusparseDnMatDescr_t>(
        [&](auto* made) {
          check(cusparseCreateDnMat(made, rows, op.n, leading, matrix.data, cudaTypeOf(*matrix.precision), order));
        },
        cusparseDestroyDnMat);
  };
  const auto a = describeInput(call, call.operand("a"), format);
  const auto b = describeDense(op.k, op.ldb(), call.operand("b"));
  const auto c = describeDense(op.m, op.ldc(), call.output());
  const Scalars scalars(op);
  const auto invoke = [&](auto function, auto last) {
    check(function(handle(), operation(op.transposesA()), operation(false), scalars.alpha(), a.get(), b.get(),
                   scalars.beta(), c.get(), cudaTypeOf(wideTypeOf(op.precision)), algorithm, last));
  };
  std::size_t bytes = 0;
  invoke(cusparseSpMM_bufferSize, &bytes);
  invoke(cusparseSpMM, call.workspace(bytes));
}

}  // namespace gpuconform::cusparse
