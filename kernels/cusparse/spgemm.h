#pragma once

#include <functional>

#include "kernels/cusparse/common.h"
#include "kernels/library_call.h"

namespace gpuconform::cusparse {

/// The steps of a sparse product, apart from where its memory comes from.
template <class T>
struct SparseProduct {
  cusparseSpGEMMAlg_t algorithm;
  bool reuses;  ///< whether to go through the SpGEMMreuse functions
  T alpha;
  Owned<cusparseSpMatDescr_t> a, b, c;
  std::function<void*(std::size_t bytes)> workspace;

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
    const T beta = 0;
    check(function(handle(), kPlain, kPlain, &alpha, a.get(), b.get(), &beta, c.get(), kCudaType<T>, algorithm,
                   description, rest...));
  }

  void runOnce(cusparseSpGEMMDescr_t description, const std::function<void()>& allocate) const {
    std::size_t forEstimate = 0, forMemory = 0, forProduct = 0;
    withValues(description, cusparseSpGEMM_workEstimation, &forEstimate, nullptr);
    withValues(description, cusparseSpGEMM_workEstimation, &forEstimate, workspace(forEstimate));
    if (algorithm == CUSPARSE_SPGEMM_ALG2 || algorithm == CUSPARSE_SPGEMM_ALG3) {
      constexpr float kShareAtOnce = 0.2F;
      withValues(description, cusparseSpGEMM_estimateMemory, kShareAtOnce, &forMemory, nullptr, nullptr);
      withValues(description, cusparseSpGEMM_estimateMemory, kShareAtOnce, &forMemory, workspace(forMemory),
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

/// SpGEMM takes no transposes, so callers convert to CSC first.
template <class T>
CsrView<T> transposed(const Call<Spgemm, T>& call, const CsrView<T>& matrix) {
  expectNoMoreEntriesThanPlaces(matrix);  // which the conversion does not check
  auto* indptr = call.template workspace<CsrIndex>(matrix.columns + 1);
  auto* indices = call.template workspace<CsrIndex>(matrix.entries);
  auto* data = call.template workspace<T>(matrix.entries);
  const auto invoke = [&](auto function, auto last) {
    check(function(handle(), narrow(matrix.rows), narrow(matrix.columns), narrow(matrix.entries), matrix.data,
                   matrix.indptr, matrix.indices, data, indptr, indices, kCudaType<T>, CUSPARSE_ACTION_NUMERIC,
                   CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last));
  };
  std::size_t bytes = 0;
  invoke(cusparseCsr2cscEx2_bufferSize, &bytes);
  invoke(cusparseCsr2cscEx2, call.workspace(bytes));
  return {matrix.columns, matrix.rows, matrix.entries, indptr, indices, data};
}

struct ProductMethod {
  cusparseSpGEMMAlg_t algorithm;
  bool reuses = false;
};

template <class T>
void multiply(const Call<Spgemm, T>& call, ProductMethod method, IndexFormat format) {
  const Spgemm& op = call.op;
  void* indptr = format.isOurs() ? call.c.indptr : format.allocate(call, op.m + 1);
  const SparseProduct<T> product{method.algorithm,
                                 method.reuses,
                                 call.alpha(),
                                 describeInput(call, op.transposesA() ? transposed(call, call.a) : call.a, format),
                                 describeInput(call, call.b, format),
                                 describeCsr<T>(format, op.m, op.n, 0, indptr, nullptr, nullptr),
                                 [&](std::size_t bytes) { return call.workspace(bytes); }};
  Index entries = 0;
  CsrEntries<T> result{};
  void* indices = nullptr;
  product.run([&](Index count) {
    entries = count;
    result = call.c.allocate(entries);
    indices = format.isOurs() ? result.indices : format.allocate(call, entries);
    check(cusparseCsrSetPointers(product.c.get(), indptr, indices, result.data));
  });
  if (format.isOurs()) return;
  format.copyBack(indptr, call.c.indptr, op.m + 1);
  format.copyBack(indices, result.indices, entries);
}

}  // namespace gpuconform::cusparse
