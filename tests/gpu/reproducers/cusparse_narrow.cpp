#include <cusparse.h>

#include <array>
#include <bit>

#include "plain.h"

namespace {

constexpr float kTerm = 0x1p-4F;

// A stores every entry. Each sum has k equal terms, and the old values of C step through the numbers above 1.
template <class T>
ExitStatus multiply(const Settings& settings, cudaDataType type, float ulp, std::uint16_t signallingNan) {
  const int m = settings.number("m", 2), k = settings.number("k", 4096), n = settings.number("n", 3);
  const int leading = n + settings.number("ld_pad", 0);
  const float alpha = -1, beta = std::stof(settings.text("beta", "0"));
  std::vector<int> rowStarts;
  std::vector<int> columns;
  for (int row = 0; row <= m; ++row) rowStarts.push_back(row * k);
  for (int entry = 0; entry < m * k; ++entry) columns.push_back(entry % k);
  const auto oldAt = [&](int row) { return 1 + static_cast<float>(row % 64) * ulp; };
  std::vector old(static_cast<std::size_t>(m) * leading, std::bit_cast<T>(signallingNan));
  for (int i = 0; i < m * n; ++i) old[i / n * leading + i % n] = T(oldAt(i / n));
  T* b = upload(std::vector(static_cast<std::size_t>(k) * n, T(1.0F)));
  T* c = upload(old);

  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t left = nullptr;
  must(cusparseCreate(&handle));
  must(cusparseCreateCsr(&left, m, k, std::ssize(columns), upload(rowStarts), upload(columns),
                         upload(std::vector(columns.size(), T(kTerm))), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                         CUSPARSE_INDEX_BASE_ZERO, type));
  const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  void* workspace = upload(std::vector<char>(std::size_t{64} << 20));
  if (settings.text("op", "spmm") == "spmv") {
    cusparseDnVecDescr_t x = nullptr, y = nullptr;
    must(cusparseCreateDnVec(&x, k, b, type));
    must(cusparseCreateDnVec(&y, m, c, type));
    const auto algorithm = settings.number("algorithm", 1) == 1 ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2;
    must(cusparseSpMV(handle, plain, &alpha, left, x, &beta, y, CUDA_R_32F, algorithm, workspace));
  } else {
    cusparseDnMatDescr_t right = nullptr, product = nullptr;
    must(cusparseCreateDnMat(&right, k, n, n, b, type, CUSPARSE_ORDER_ROW));
    must(cusparseCreateDnMat(&product, m, n, leading, c, type, CUSPARSE_ORDER_ROW));
    const auto algorithm =
        std::array{CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}
            .at(settings.number("algorithm", 1));
    must(cusparseSpMM(handle, plain, plain, &alpha, left, right, &beta, product, CUDA_R_32F, algorithm, workspace));
  }

  const std::vector<T> stored = download(c, old.size());
  int wrong = 0;
  int written = 0;
  for (int i = 0; i < m * leading; ++i) {
    const T right = i % leading < n ? T(alpha * kTerm * static_cast<float>(k) + beta * oldAt(i / leading)) : old[i];
    (i % leading < n ? wrong : written) +=
        std::bit_cast<std::uint16_t>(stored[i]) != std::bit_cast<std::uint16_t>(right) ? 1 : 0;
  }
  std::printf("%d of %d wrong, and %d elements of padding changed; the first is %g\n", wrong, m * n, written,
              static_cast<float>(stored[0]));
  return wrong + written == 0 ? kRight : kFaulty;
}

}  // namespace

// SpMV or row-major SpMM on values of 16 bits, with float sums.
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const std::string type = settings.text("type", "");
  if (type == "half") return multiply<__half>(settings, CUDA_R_16F, 0x1p-10F, 0x7DA5);
  if (type == "bfloat16") return multiply<__nv_bfloat16>(settings, CUDA_R_16BF, 0x1p-7F, 0x7FA5);
  std::puts("arguments: type=half|bfloat16 [op=spmm|spmv algorithm=1 m=2 k=4096 n=3 ld_pad=0 beta=0]; SpMV needs n=1");
  return kNotRun;
}
