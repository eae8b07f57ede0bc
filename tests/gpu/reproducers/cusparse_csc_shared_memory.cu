#include <cusparse.h>

#include <tuple>

#include "leftovers.h"

// Converts a matrix that stores every entry from CSR to CSC, once after each number from 0 to 1023. It stops at the
// first that fails. Arguments: [m=3] [k=2] [bytes=49152, of shared memory in a block]
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const int m = settings.number("m", 3), k = settings.number("k", 2), sharedBytes = settings.number("bytes", 49152);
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
  const auto with = [&](auto function, auto last) {
    return function(handle, m, k, m * k, get<0>(csr), get<1>(csr), get<2>(csr), get<0>(csc), get<1>(csc), get<2>(csc),
                    CUDA_R_64F, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last);
  };
  std::size_t bytes = 0;
  must(with(cusparseCsr2cscEx2_bufferSize, &bytes));
  void* workspace = dirtyWorkspace(bytes);

  for (int number = 0; number < 1024; ++number) {
    leaveInSharedMemory(number, number, sharedBytes);
    const int status = with(cusparseCsr2cscEx2, workspace);
    if (status == 0 && cudaDeviceSynchronize() == cudaSuccess && download(get<2>(csc), rows.size()) == rows) continue;
    std::printf("after %d: ", number);
    return report(status, get<2>(csc), rows);
  }
  std::puts("all conversions right");
  return kRight;
}
