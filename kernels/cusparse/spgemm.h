#pragma once

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "kernels/cusparse/handover.h"
#include "kernels/library_call.h"

namespace gpuconform::cusparse {

/// Of the products of entries, in ALG3.
inline constexpr float kUsualShareAtOnce = 0.2F;

/// The steps of a sparse product, apart from where its memory comes from.
struct SparseProduct {
  cusparseSpGEMMAlg_t algorithm;
  bool reuses;  ///< whether to go through the SpGEMMreuse functions
  Precision precision;
  Scalars scalars;
  Owned<cusparseSpMatDescr_t> a, b, c;
  std::function<void*(std::size_t bytes)> workspace;
  float shareAtOnce = kUsualShareAtOnce;

  /// `allocateResult(entries)` must give `c` its arrays.
  void run(const std::function<void(Index)>& allocateResult) const {
    const auto description = own<cusparseSpGEMMDescr_t>([](auto* made) { check(cusparseSpGEMM_createDescr(made)); },
                                                        cusparseSpGEMM_destroyDescr);
    const auto allocate = [&] {
      Index rows = 0, columns = 0, entries = 0;
      check(cusparseSpMatGetSize(c.get(), &rows, &columns, &entries));
      allocateResult(entries);
    };
    reuses ? runReusable(description.get(), allocate) : runOnce(description.get(), allocate);
  }

 private:
  static constexpr cusparseOperation_t kPlain = CUSPARSE_OPERATION_NON_TRANSPOSE;

  void withValues(cusparseSpGEMMDescr_t description, auto function, auto... rest) const {
    check(function(handle(), kPlain, kPlain, scalars.alpha(), a.get(), b.get(), scalars.beta(), c.get(),
                   cudaTypeOf(precision), algorithm, description, rest...));
  }

  void runOnce(cusparseSpGEMMDescr_t description, const std::function<void()>& allocate) const {
    std::size_t forEstimate = 0, forMemory = 0, forProduct = 0;
    withValues(description, cusparseSpGEMM_workEstimation, &forEstimate, nullptr);
    withValues(description, cusparseSpGEMM_workEstimation, &forEstimate, workspace(forEstimate));
    if (algorithm == CUSPARSE_SPGEMM_ALG2 || algorithm == CUSPARSE_SPGEMM_ALG3) {
      withValues(description, cusparseSpGEMM_estimateMemory, shareAtOnce, &forMemory, nullptr, nullptr);
      withValues(description, cusparseSpGEMM_estimateMemory, shareAtOnce, &forMemory, workspace(forMemory),
                 &forProduct);
    } else {
      withValues(description, cusparseSpGEMM_compute, &forProduct, nullptr);
    }
    withValues(description, cusparseSpGEMM_compute, &forProduct, workspace(forProduct));
    allocate();
    withValues(description, cusparseSpGEMM_copy);
  }

  void runReusable(cusparseSpGEMMDescr_t description, const std::function<void()>& allocate) const {
    const auto onPatterns = [&](auto function, auto... rest) {
      check(function(handle(), kPlain, kPlain, a.get(), b.get(), c.get(), algorithm, description, rest...));
    };
    std::array<std::size_t, 5> bytes{};
    onPatterns(cusparseSpGEMMreuse_workEstimation, bytes.data(), nullptr);
    onPatterns(cusparseSpGEMMreuse_workEstimation, bytes.data(), workspace(bytes[0]));
    onPatterns(cusparseSpGEMMreuse_nnz, &bytes[1], nullptr, &bytes[2], nullptr, &bytes[3], nullptr);
    onPatterns(cusparseSpGEMMreuse_nnz, &bytes[1], workspace(bytes[1]), &bytes[2], workspace(bytes[2]), &bytes[3],
               workspace(bytes[3]));
    allocate();
    onPatterns(cusparseSpGEMMreuse_copy, &bytes[4], nullptr);
    onPatterns(cusparseSpGEMMreuse_copy, &bytes[4], workspace(bytes[4]));
    withValues(description, cusparseSpGEMMreuse_compute);
  }
};

/// The conversion to CSC now and then names a row past the last. On such an index SpGEMM may never end.
inline void expectRowsInRange(cudaStream_t stream, const CsrIndex* rows, const DeviceOperand& converted) {
  check(cudaStreamSynchronize(stream));
  const auto isInRange = [&](CsrIndex row) { return row >= 0 && row < converted.rows; };
  if (!std::ranges::all_of(copyToHost(rows, converted.entries), isInRange))
    throw std::runtime_error("cusparseCsr2cscEx2 returned success and a row that the matrix does not have");
}

/// SpGEMM takes no transposes, so callers convert to CSC first.
inline DeviceOperand transposed(const UntypedCall<Spgemm>& call, const DeviceOperand& matrix) {
  expectNoMoreEntriesThanPlaces(matrix);  // which the conversion does not check
  auto* indptr = call.workspace<CsrIndex>(matrix.columns + 1);
  auto* indices = call.workspace<CsrIndex>(matrix.entries);
  void* data = call.workspace(matrix.entries * formatOf(*matrix.precision).bytes);
  const auto invoke = [&](auto function, auto last) {
    check(function(handle(), narrow(matrix.rows), narrow(matrix.columns), narrow(matrix.entries), matrix.data,
                   matrix.indptr, matrix.indices, data, indptr, indices, cudaTypeOf(*matrix.precision),
                   CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last));
  };
  std::size_t bytes = 0;
  invoke(cusparseCsr2cscEx2_bufferSize, &bytes);
  invoke(cusparseCsr2cscEx2, call.workspace(bytes));
  expectRowsInRange(streamOf(call), indices, matrix);
  return {data, indptr, indices, matrix.columns, matrix.rows, matrix.entries, {}, matrix.name, matrix.precision};
}

struct ProductMethod {
  cusparseSpGEMMAlg_t algorithm;
  bool reuses = false;
  float shareAtOnce = kUsualShareAtOnce;
};

inline void multiply(const UntypedCall<Spgemm>& call, ProductMethod method, const Handover& way) {
  const IndexFormat format = way.format;
  std::ignore = handleFor(call);  // every step uses that handle
  const Spgemm& op = call.op;
  const DeviceOperand& a = call.operand("a");
  void* indptr = format.isOurs() ? call.output().indptr : format.allocate(call, op.m + 1);
  const SparseProduct product{method.algorithm,
                              method.reuses,
                              op.precision,
                              Scalars(op),
                              describeInput(call, op.transposesA() ? transposed(call, a) : a, format),
                              describeInput(call, call.operand("b"), format),
                              describeCsr(format, op.m, op.n, 0, indptr, nullptr, nullptr, op.precision),
                              [&](std::size_t bytes) { return call.workspace(bytes); },
                              method.shareAtOnce};
  Index entries = 0;
  CsrEntries<void> result{};
  void* indices = nullptr;
  product.run([&](Index count) {
    entries = count;
    result = call.output().allocateEntries(entries);
    indices = format.isOurs() ? result.indices : format.allocate(call, entries);
    check(cusparseCsrSetPointers(product.c.get(), indptr, indices, result.data));
  });
  if (format.isOurs()) return;
  format.copyBack(indptr, call.output().indptr, op.m + 1);
  format.copyBack(indices, result.indices, entries);
}

}  // namespace gpuconform::cusparse
