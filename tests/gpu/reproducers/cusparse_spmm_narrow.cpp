#include <cusparse.h>

#include "plain.h"

namespace {

// All factors are 1, so each result is k. The padding of C holds -0, which any addition turns into +0.
template <class T>
ExitStatus multiply(const Settings& settings, cudaDataType type) {
  const int m = settings.number("m", 2), k = settings.number("k", 4096), n = settings.number("n", 3);
  const int leading = n + settings.number("ld_pad", 0);
  const bool transposes = settings.text("trans", "n") == "t";
  const int rows = transposes ? k : m, columns = transposes ? m : k;
  std::vector<int> rowStarts;
  std::vector<int> indices;
  for (int row = 0; row <= rows; ++row) rowStarts.push_back(row * columns);
  for (int entry = 0; entry < m * k; ++entry) indices.push_back(entry % columns);
  const auto ones = [](int count) { return upload(std::vector(count, T(1.0F))); };
  std::vector expected(static_cast<std::size_t>(m) * leading, T(-0.0F));
  T* c = upload(expected);
  for (int i = 0; i < m * n; ++i) expected[i / n * leading + i % n] = T(static_cast<float>(k));

  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t left = nullptr;
  cusparseDnMatDescr_t right = nullptr, product = nullptr;
  must(cusparseCreate(&handle));
  must(cusparseCreateCsr(&left, rows, columns, std::ssize(indices), upload(rowStarts), upload(indices), ones(m * k),
                         CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
  must(cusparseCreateDnMat(&right, k, n, n, ones(k * n), type, CUSPARSE_ORDER_ROW));
  must(cusparseCreateDnMat(&product, m, n, leading, c, type, CUSPARSE_ORDER_ROW));
  const auto algorithm = settings.number("algorithm", 1) == 1 ? CUSPARSE_SPMM_CSR_ALG1 : CUSPARSE_SPMM_CSR_ALG2;
  const auto ofA = transposes ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
  const float one = 1, zero = 0;
  const auto call = [&](auto function, auto last) {
    return function(handle, ofA, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, left, right, &zero, product, CUDA_R_32F,
                    algorithm, last);
  };
  std::size_t bytes = 0;
  must(call(cusparseSpMM_bufferSize, &bytes));
  const ExitStatus ofValues = report(call(cusparseSpMM, upload(std::vector<char>(bytes))), c, expected);

  const std::vector<T> stored = download(c, expected.size());
  int written = 0;
  for (int i = 0; i < m * leading; ++i)
    written += i % leading >= n && !std::signbit(static_cast<float>(stored[i])) ? 1 : 0;
  std::printf("%d elements of padding were written\n", written);
  return written == 0 ? ofValues : kFaulty;
}

}  // namespace

// SpMM with float sums, on row-major matrices of 16 bits.
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const std::string type = settings.text("type", "");
  if (type == "half") return multiply<__half>(settings, CUDA_R_16F);
  if (type == "bfloat16") return multiply<__nv_bfloat16>(settings, CUDA_R_16BF);
  std::puts("arguments: type=half|bfloat16 [algorithm=1|2 trans=n|t m=2 k=4096 n=3 ld_pad=0]");
  return kNotRun;
}
