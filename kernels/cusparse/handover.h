#pragma once

#include "kernels/cusparse/common.h"

namespace gpuconform::cusparse {

enum class Storage : std::uint8_t { kCsr, kCsc, kCoo };
inline Names namesOf(Storage /*tag*/) { return {"csr", "csc", "coo"}; }

/// How SpMV and SpMM are told of a case. Every way means the same product.
struct Handover {
  IndexFormat format = {};
  Storage storage = Storage::kCsr;
  bool preprocesses = false;
  bool turnsB = false;  ///< as the transpose of a matrix in the other order
};

struct SparseFactor {
  Owned<cusparseSpMatDescr_t> matrix;
  cusparseOperation_t operation;
};

/// The arrays of a matrix in CSR are those of its transpose in CSC.
template <class Op>
SparseFactor sparseFactorOf(const UntypedCall<Op>& call, const Handover& way) {
  const DeviceOperand& a = call.operand("a");
  const cusparseOperation_t applied = operation(call.op.transposesA() != (way.storage == Storage::kCsc));
  if (way.storage == Storage::kCsr) return {describeInput(call, a, way.format), applied};
  expectNoMoreEntriesThanPlaces(a);
  constexpr auto kIndex = CUSPARSE_INDEX_32I;
  constexpr auto kBase = CUSPARSE_INDEX_BASE_ZERO;
  const cudaDataType type = cudaTypeOf(*a.precision);
  const auto create = [&](cusparseSpMatDescr_t* made) {
    if (way.storage == Storage::kCsc) {
      return check(cusparseCreateCsc(made, a.columns, a.rows, a.entries, a.indptr, a.indices, a.data, kIndex, kIndex,
                                     kBase, type));
    }
    auto* rows = call.template workspace<CsrIndex>(a.entries);
    if (a.entries > 0)
      check(cusparseXcsr2coo(handleFor(call), a.indptr, narrow(a.entries), narrow(a.rows), rows, kBase));
    check(cusparseCreateCoo(made, a.rows, a.columns, a.entries, rows, a.indices, a.data, kIndex, kBase, type));
  };
  return {own<cusparseSpMatDescr_t>(create, cusparseDestroySpMat), applied};
}

}  // namespace gpuconform::cusparse
