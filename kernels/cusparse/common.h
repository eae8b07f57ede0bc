#pragma once

#include <cusparse.h>

#include "gpuconform/kernels/cuda/status.h"
#include "kernels/caller_steps.h"
#include "kernels/library_call.h"

namespace gpuconform::cusparse {

using gpuconform::check;

inline void check(cusparseStatus_t status, std::source_location where = std::source_location::current()) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  Failure failure = status == CUSPARSE_STATUS_ALLOC_FAILED ? Failure::kOutOfMemory : Failure::kError;
  if (status == CUSPARSE_STATUS_NOT_SUPPORTED || status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES)
    failure = Failure::kUnsupported;
  throwFailure(failure, cusparseGetErrorName(status), where);
}

inline cusparseHandle_t handle() {
  thread_local const auto owned =
      own<cusparseHandle_t>([](auto* made) { check(cusparseCreate(made)); }, cusparseDestroy);
  return owned.get();
}

/// With the stream of the call.
template <class Op>
cusparseHandle_t handleFor(const UntypedCall<Op>& call) {
  check(cusparseSetStream(handle(), streamOf(call)));
  return handle();
}

inline cusparseOperation_t operation(bool transposes) {
  return transposes ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
}

/// The width and the base of the indices that the library is given.
struct IndexFormat {
  bool is64Bit = false;
  int base = 0;

  [[nodiscard]] bool isOurs() const { return !is64Bit && base == 0; }

  template <class Op>
  [[nodiscard]] void* allocate(const UntypedCall<Op>& call, Index count) const {
    return call.workspace(count * (is64Bit ? sizeof(Index) : sizeof(CsrIndex)));
  }

  /// `indices` in this format, converted into the workspace if need be.
  template <class Op>
  [[nodiscard]] void* from(const UntypedCall<Op>& call, const CsrIndex* indices, Index count) const {
    if (isOurs()) return const_cast<CsrIndex*>(indices);
    void* converted = allocate(call, count);
    if (is64Bit) convertIndices(indices, static_cast<Index*>(converted), count, base);
    if (!is64Bit) convertIndices(indices, static_cast<CsrIndex*>(converted), count, base);
    return converted;
  }

  void copyBack(const void* converted, CsrIndex* indices, Index count) const {
    if (is64Bit) convertIndices(static_cast<const Index*>(converted), indices, count, -base);
    if (!is64Bit) convertIndices(static_cast<const CsrIndex*>(converted), indices, count, -base);
  }
};

inline Owned<cusparseSpMatDescr_t> describeCsr(IndexFormat format, Index rows, Index columns, Index entries,
                                               void* indptr, void* indices, void* data, Precision precision) {
  const cusparseIndexType_t type = format.is64Bit ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  const cusparseIndexBase_t base = format.base == 0 ? CUSPARSE_INDEX_BASE_ZERO : CUSPARSE_INDEX_BASE_ONE;
  return own<cusparseSpMatDescr_t>(
      [&](auto* made) {
        check(cusparseCreateCsr(made, rows, columns, entries, indptr, indices, data, type, type, base,
                                cudaTypeOf(precision)));
      },
      cusparseDestroySpMat);
}

inline void expectNoMoreEntriesThanPlaces(const DeviceOperand& matrix) {
  if (matrix.entries > matrix.rows * matrix.columns) {
    throw Unsupported("with its duplicates, the matrix has more entries than places, which cuSPARSE refuses");
  }
}

template <class Op>
Owned<cusparseSpMatDescr_t> describeInput(const UntypedCall<Op>& call, const DeviceOperand& matrix,
                                          IndexFormat format) {
  expectNoMoreEntriesThanPlaces(matrix);
  return describeCsr(format, matrix.rows, matrix.columns, matrix.entries,
                     format.from(call, matrix.indptr, matrix.rows + 1),
                     format.from(call, matrix.indices, matrix.entries), matrix.data, *matrix.precision);
}

}  // namespace gpuconform::cusparse
