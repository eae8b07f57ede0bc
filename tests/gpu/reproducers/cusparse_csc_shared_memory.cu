#include <cusparse.h>

#include <tuple>

#include "plain.h"

namespace {

// All that a block may have without asking. With a sixth of it, the fault has not shown.
constexpr unsigned kWords = 12288;

__global__ void leaveInSharedMemory(int number, int step) {
  extern __shared__ volatile int shared[];
  for (unsigned i = threadIdx.x; i < kWords; i += blockDim.x) shared[i] = i % step == 0 ? number : 0;
}

cudaStream_t streamOf(int priority) {
  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
  return stream;
}

}  // namespace

// Converts a matrix that stores every entry from CSR to CSC, beside a long kernel of lower priority. A kernel before it
// would not do, since the conversion's earlier steps use shared memory too.
// Arguments: [m=32] [k=24] [number=831, which that kernel leaves] [step=1, between the words that get it]
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const int m = settings.number("m", 32), k = settings.number("k", 24), number = settings.number("number", 831);
  const int step = settings.number("step", 1);
  std::vector<int> rowStarts, columns, rows;
  for (int row = 0; row <= m; ++row) rowStarts.push_back(row * k);
  for (int entry = 0; entry < m * k; ++entry) {
    columns.push_back(entry % k);
    rows.push_back(entry % m);
  }
  const std::vector<double> ones(columns.size(), 1);
  const std::tuple csr(upload(ones), upload(rowStarts), upload(columns));
  const std::tuple csc(upload(ones), upload(std::vector<int>(k + 1)), upload(columns));

  cusparseHandle_t handle = nullptr;
  must(cusparseCreate(&handle));
  must(cusparseSetStream(handle, streamOf(-1)));
  const auto with = [&](auto function, auto last) {
    return function(handle, m, k, m * k, get<0>(csr), get<1>(csr), get<2>(csr), get<0>(csc), get<1>(csc), get<2>(csc),
                    CUDA_R_64F, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last);
  };
  std::size_t bytes = 0;
  must(with(cusparseCsr2cscEx2_bufferSize, &bytes));
  void* workspace = dirtyWorkspace(bytes);

  cudaStream_t beside = streamOf(0);
  int status = 0;
  for (int round = 0; round < 500; ++round) {
    leaveInSharedMemory<<<1'000'000, 128, kWords * sizeof(int), beside>>>(number, step);
    must(cudaGetLastError());
    status = with(cusparseCsr2cscEx2, workspace);
    if (status != 0 || cudaDeviceSynchronize() != cudaSuccess || download(get<2>(csc), rows.size()) != rows) break;
  }
  return report(status, get<2>(csc), rows);
}
