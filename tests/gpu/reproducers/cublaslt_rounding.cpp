#include <cublasLt.h>
#include <cuda_fp8.h>

#include "plain.h"

namespace {

template <class Value>
void configure(cublasLtMatmulAlgo_t& algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute, Value value) {
  must(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, attribute, &value, sizeof(value)));
}

// The sum is `large` + 1, a tie of the output's type. With a further 1 from C or the bias, the output holds it exactly.
template <class In, class Out>
ExitStatus multiply(const Settings& settings, cudaDataType in, cudaDataType out, float large) {
  const int m = settings.number("m", 1024), n = settings.number("n", 32), k = settings.number("k", 32);
  const bool hasBias = settings.number("bias", 0) != 0;
  const float alpha = 1, beta = static_cast<float>(settings.number("beta", 0));
  std::vector<In> a(static_cast<std::size_t>(m) * k, In(0.0F));
  for (std::size_t first = 0; first < a.size(); first += k) {
    a[first] = In(large);
    a[first + 1] = In(1.0F);
  }
  const std::size_t results = static_cast<std::size_t>(m) * n;
  Out* c = upload(std::vector(results, Out(hasBias ? 0.0F : 1.0F)));

  cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDesc_t matmul = nullptr;
  cublasLtMatrixLayout_t ofA = nullptr, ofB = nullptr, ofC = nullptr;
  must(cublasLtCreate(&handle));
  must(cublasLtMatmulDescCreate(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    must(cublasLtMatmulDescSetAttribute(matmul, attribute, static_cast<const void*>(&value), sizeof(decltype(value))));
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  if (hasBias) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, static_cast<void*>(upload(std::vector(m, Out(1.0F)))));
  }
  must(cublasLtMatrixLayoutCreate(&ofA, in, k, m, k));
  must(cublasLtMatrixLayoutCreate(&ofB, in, k, n, k));
  must(cublasLtMatrixLayoutCreate(&ofC, out, m, n, m));

  const int id = settings.number("algorithm", -1);
  cublasLtMatmulAlgo_t algorithm{};
  if (id >= 0) {
    must(cublasLtMatmulAlgoInit(handle, CUBLAS_COMPUTE_32F, CUDA_R_32F, in, in, out, out, id, &algorithm));
    configure(algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID, settings.number("tile", 0));
    configure(algorithm, CUBLASLT_ALGO_CONFIG_STAGES_ID, settings.number("stages", 0));
    if (const int splits = settings.number("splits", 1); splits > 1) {
      configure(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, splits);
      configure(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
    }
    cublasLtMatmulHeuristicResult_t result{};
    must(cublasLtMatmulAlgoCheck(handle, matmul, ofA, ofB, ofC, ofC, &algorithm, &result));
  }
  constexpr std::size_t kWorkspace = std::size_t{32} << 20;
  const int status =
      cublasLtMatmul(handle, matmul, &alpha, upload(a), ofA,
                     upload(std::vector(static_cast<std::size_t>(k) * n, In(1.0F))), ofB, &beta, c, ofC, c, ofC,
                     id >= 0 ? &algorithm : nullptr, upload(std::vector<char>(kWorkspace)), kWorkspace, nullptr);
  return report(status, c, std::vector(results, Out(large + 1 + (hasBias ? 1 : beta))));
}

}  // namespace

// A product with float sums, plus C or a bias.
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const std::string type = settings.text("type", "");
  if (type == "half") return multiply<__half, __half>(settings, CUDA_R_16F, CUDA_R_16F, 2048);
  if (type == "bfloat16") return multiply<__nv_bfloat16, __nv_bfloat16>(settings, CUDA_R_16BF, CUDA_R_16BF, 256);
  if (type == "e4m3") return multiply<__nv_fp8_e4m3, __nv_bfloat16>(settings, CUDA_R_8F_E4M3, CUDA_R_16BF, 256);
  std::puts("arguments: type=half|bfloat16|e4m3 [m=1024 n=32 k=32 beta=0 bias=0] [algorithm= tile= stages= splits=]");
  return kNotRun;
}
