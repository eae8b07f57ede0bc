#pragma once

#include "kernels/cusparse/handover.h"

namespace gpuconform::cusparse {

inline void multiply(const UntypedCall<Spmm>& call, cusparseSpMMAlg_t algorithm, const Handover& way) {
  const Spmm& op = call.op;
  const auto describeDense = [&](Index rows, Index leading, const DeviceOperand& matrix, bool isTurned) {
    const cusparseOrder_t order = op.isRowMajor() != isTurned ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
    return own<cusparseDnMatDescr_t>(
        [&](auto* made) {
          check(cusparseCreateDnMat(made, isTurned ? op.n : rows, isTurned ? rows : op.n, leading, matrix.data,
                                    cudaTypeOf(*matrix.precision), order));
        },
        cusparseDestroyDnMat);
  };
  const SparseFactor a = sparseFactorOf(call, way);
  const auto b = describeDense(op.k, op.ldb(), call.operand("b"), way.turnsB);
  const auto c = describeDense(op.m, op.ldc(), call.output(), false);
  const Scalars scalars(op);
  const auto invoke = [&](auto function, auto last) {
    check(function(handleFor(call), a.operation, operation(way.turnsB), scalars.alpha(), a.matrix.get(), b.get(),
                   scalars.beta(), c.get(), cudaTypeOf(wideTypeOf(op.precision)), algorithm, last));
  };
  std::size_t bytes = 0;
  invoke(cusparseSpMM_bufferSize, &bytes);
  void* buffer = call.workspace(bytes);
  if (way.preprocesses) invoke(cusparseSpMM_preprocess, buffer);
  invoke(cusparseSpMM, buffer);
}

}  // namespace gpuconform::cusparse
