#include <cusparse.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "plain.h"

namespace {

struct Method {
  cusparseSpMMAlg_t algorithm;
  bool preprocesses;
};

// C = A B by SpMM, where A is m x k and stores every entry, and B is k x n and row-major.
std::vector<float> multiply(Method method, int m, int k, int n, const std::vector<float>& a,
                            const std::vector<float>& b) {
  std::vector<int> rowStarts;
  std::vector<int> columns;
  for (int row = 0; row <= m; ++row) rowStarts.push_back(row * k);
  for (int entry = 0; entry < m * k; ++entry) columns.push_back(entry % k);
  const std::vector<float> zeros(static_cast<std::size_t>(m) * n);
  float* result = upload(zeros);
  const float one = 1, zero = 0;

  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t left = nullptr;
  cusparseDnMatDescr_t right = nullptr, product = nullptr;
  must(cusparseCreate(&handle));
  must(cusparseCreateCsr(&left, m, k, std::ssize(a), upload(rowStarts), upload(columns), upload(a), CUSPARSE_INDEX_32I,
                         CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  must(cusparseCreateDnMat(&right, k, n, n, upload(b), CUDA_R_32F, CUSPARSE_ORDER_ROW));
  must(cusparseCreateDnMat(&product, m, n, n, result, CUDA_R_32F, CUSPARSE_ORDER_ROW));
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const auto [algorithm, preprocesses] = method;
  std::size_t bytes = 0;
  must(cusparseSpMM_bufferSize(handle, plain, plain, &one, left, right, &zero, product, CUDA_R_32F, algorithm, &bytes));
  void* workspace = upload(std::vector<char>(bytes));
  if (preprocesses)
    must(cusparseSpMM_preprocess(handle, plain, plain, &one, left, right, &zero, product, CUDA_R_32F, algorithm,
                                 workspace));
  must(cusparseSpMM(handle, plain, plain, &one, left, right, &zero, product, CUDA_R_32F, algorithm, workspace));
  return download(result, zeros.size());
}

std::vector<float> sines(int count) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = std::sin(static_cast<float>(i));
  return values;
}

ExitStatus repeat(Method method, int m, int k, int n) {
  constexpr int kRuns = 20;
  const auto run = [&] { return multiply(method, m, k, n, sines(m * k), sines(k * n)); };
  const std::vector<float> first = run();
  int others = 0;
  for (int i = 0; i < kRuns; ++i) others += run() == first ? 0 : 1;
  std::printf("%d of %d further runs gave other bits\n", others, kRuns);
  return others == 0 ? kRight : kFaulty;
}

// All values are 1 but one in each column of B, so every element of the product is infinite.
ExitStatus addInfinities(Method method, int m, int k, int n) {
  std::vector<float> b(static_cast<std::size_t>(k) * n, 1);
  for (int column = 0; column < n; ++column) b[column % k * n + column] = HUGE_VALF;
  const std::vector<float> c = multiply(method, m, k, n, std::vector<float>(static_cast<std::size_t>(m) * k, 1), b);
  const auto wrong = std::ranges::count_if(c, [](float value) { return value != HUGE_VALF; });
  std::printf("%td of %zu are not infinite, and %td are NaN\n", wrong, c.size(),
              std::ranges::count_if(c, [](float value) { return std::isnan(value); }));
  return wrong == 0 ? kRight : kFaulty;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 6 && argc != 7) {
    std::puts("arguments: repeat|infinity ALGORITHM M K N [preprocess], where ALGORITHM is 1 or 3");
    return kNotRun;
  }
  const auto number = [&](int index) { return static_cast<int>(std::strtol(argv[index], nullptr, 10)); };
  const Method method{number(2) == 1 ? CUSPARSE_SPMM_CSR_ALG1 : CUSPARSE_SPMM_CSR_ALG3, argc == 7};
  return (std::string_view(argv[1]) == "repeat" ? repeat : addInfinities)(method, number(3), number(4), number(5));
}
