#include <cusparse.h>

#include "plain.h"

namespace {

// What any earlier kernel may leave. With the number in every word, SpMV would run off the end of y.
__global__ void leaveInSharedMemory(int number, unsigned words) {
  extern __shared__ volatile int shared[];
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) shared[i] = i % 2 == 0 ? number : 0;
}

}  // namespace

// y = A x in double, where A stores every entry, and A and x hold ones. It is computed once after each number up to the
// count of entries. The elements after y hold zeros, which must stay. With fence=end, they are unmapped.
// Arguments: [m=257] [k=33] [algorithm=1|2] [fence=end] [bytes=49152, of shared memory in a block]
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const int m = settings.number("m", 257), k = settings.number("k", 33), sharedBytes = settings.number("bytes", 49152);
  const auto algorithm = settings.number("algorithm", 1) == 1 ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2;
  std::vector<int> rowStarts, columns;
  for (int row = 0; row <= m; ++row) rowStarts.push_back(row * k);
  for (int entry = 0; entry < m * k; ++entry) columns.push_back(entry % k);
  std::vector<double> expected(m, k);
  const bool isFenced = settings.text("fence", "") == "end";
  if (!isFenced) expected.resize(m + 64);
  double* result = isFenced ? uploadAtEndOfBlock(expected) : upload(expected);

  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnVecDescr_t x = nullptr, y = nullptr;
  must(cusparseCreate(&handle));
  must(cusparseCreateCsr(&a, m, k, std::ssize(columns), upload(rowStarts), upload(columns),
                         upload(std::vector<double>(columns.size(), 1)), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                         CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  must(cusparseCreateDnVec(&x, k, upload(std::vector<double>(k, 1)), CUDA_R_64F));
  must(cusparseCreateDnVec(&y, m, result, CUDA_R_64F));
  const double one = 1, zero = 0;
  const auto with = [&](auto function, auto last) {
    return function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, CUDA_R_64F, algorithm, last);
  };
  std::size_t bytes = 0;
  must(with(cusparseSpMV_bufferSize, &bytes));
  void* workspace = dirtyWorkspace(bytes);

  int wrong = 0;
  for (int number = 1; number <= m * k; ++number) {
    must(cudaMemset(result, 0, expected.size() * sizeof(double)));
    leaveInSharedMemory<<<2048, 128, sharedBytes>>>(number, sharedBytes / sizeof(int));
    must(cudaGetLastError());
    must(with(cusparseSpMV, workspace));
    if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess) {
      std::printf("after %d, %s\n", number, cudaGetErrorName(error));
      return kFaulty;
    }
    const std::vector<double> sums = download(result, expected.size());
    if (sums == expected || ++wrong > 3) continue;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (sums[i] != expected[i]) std::printf("after %d, y[%zu] is %g\n", number, i, sums[i]);
    }
  }
  std::printf("%d of %d products wrong\n", wrong, m * k);
  return wrong == 0 ? kRight : kFaulty;
}
