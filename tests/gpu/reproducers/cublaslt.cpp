#include <cublasLt.h>
#include <cuda_fp8.h>

#include <numbers>
#include <optional>

#include "plain.h"

namespace {

struct Types {
  cudaDataType in, out;
  cudaDataType sums = CUDA_R_32F;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
};

std::optional<cublasLtMatmulAlgo_t> algorithmOf(const Settings& settings, cublasLtHandle_t handle, const Types& types) {
  const int id = settings.number("algorithm", -1), splits = settings.number("splits", 1);
  if (id < 0) return std::nullopt;
  cublasLtMatmulAlgo_t algorithm{};
  must(cublasLtMatmulAlgoInit(handle, types.compute, types.sums, types.in, types.in, types.out, types.out, id,
                              &algorithm));
  const auto configure = [&](cublasLtMatmulAlgoConfigAttributes_t attribute, int value) {
    must(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, attribute, &value, sizeof(value)));
  };
  configure(CUBLASLT_ALGO_CONFIG_TILE_ID, settings.number("tile", 0));
  configure(CUBLASLT_ALGO_CONFIG_STAGES_ID, settings.number("stages", 0));
  configure(CUBLASLT_ALGO_CONFIG_SPLITK_NUM, splits);
  if (splits > 1) configure(CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
  return algorithm;
}

double gelu(double x) { return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))); }

// Each sum is `large` + 1, which is a tie of a 16-bit output. C or the bias adds 1 more. For GELU, alpha brings it
// to 2.
template <class In, class Out, class Scalar = float>
ExitStatus multiply(const Settings& settings, const Types& types, float large) {
  const std::size_t m = settings.number("m", 1024), n = settings.number("n", 32), k = settings.number("k", 32);
  const std::size_t pad = settings.number("ld_pad", 0);
  const std::string epilogue = settings.text("epilogue", "none");
  const auto alpha = static_cast<Scalar>(epilogue == "gelu" ? 2 / large : 1);
  const auto beta = static_cast<Scalar>(settings.number("beta", 0));
  const float old = epilogue == "none" ? 1 : 0;
  const float sum = large + 1;
  const auto result =
      static_cast<Scalar>(epilogue == "gelu" ? gelu(alpha * sum) : sum + (epilogue == "bias" ? 1 : beta));
  std::vector<In> a(m * (k + pad) - pad, In(0.0F));
  for (std::size_t first = 0; first < a.size(); first += k + pad) {
    a[first] = In(large);
    a[first + 1] = In(1.0F);
  }
  std::vector<Out> expected(n * (m + pad) - pad, Out(old));
  const auto place = [&](const char* name, const auto& values) {
    return settings.text("at_end", "") == name ? uploadAtEndOfBlock(values) : upload(values);
  };

  cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDesc_t matmul = nullptr;
  cublasLtMatrixLayout_t ofA = nullptr, ofB = nullptr, ofC = nullptr;
  must(cublasLtCreate(&handle));
  must(cublasLtMatmulDescCreate(&matmul, types.compute, types.sums));
  const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    must(cublasLtMatmulDescSetAttribute(matmul, attribute, static_cast<const void*>(&value), sizeof(decltype(value))));
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  if (epilogue != "none")
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue == "gelu" ? CUBLASLT_EPILOGUE_GELU : CUBLASLT_EPILOGUE_BIAS);
  if (epilogue == "bias") set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, static_cast<void*>(upload(std::vector(m, Out(1.0F)))));
  must(cublasLtMatrixLayoutCreate(&ofA, types.in, k, m, static_cast<long>(k + pad)));
  must(cublasLtMatrixLayoutCreate(&ofB, types.in, k, n, static_cast<long>(k + pad)));
  must(cublasLtMatrixLayoutCreate(&ofC, types.out, m, n, static_cast<long>(m + pad)));
  const std::optional<cublasLtMatmulAlgo_t> algorithm = algorithmOf(settings, handle, types);
  cublasLtMatmulHeuristicResult_t needs{};
  if (algorithm) must(cublasLtMatmulAlgoCheck(handle, matmul, ofA, ofB, ofC, ofC, &*algorithm, &needs));

  constexpr std::size_t kWorkspace = std::size_t{32} << 20;
  void* workspace = upload(std::vector<char>(kWorkspace));
  Out* c = place("c", expected);
  for (std::size_t i = 0; i < m * n; ++i) expected[i / m * (m + pad) + i % m] = Out(result);
  const int status =
      cublasLtMatmul(handle, matmul, &alpha, place("a", a), ofA, place("b", std::vector(n * (k + pad) - pad, In(1.0F))),
                     ofB, &beta, c, ofC, c, ofC, algorithm ? &*algorithm : nullptr, workspace, kWorkspace, nullptr);
  return report(status, c, expected);
}

}  // namespace

// The transpose of A times B, with sums of 32 bits.
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const std::string type = settings.text("type", "");
  if (type == "half") return multiply<__half, __half>(settings, {CUDA_R_16F, CUDA_R_16F}, 2048);
  if (type == "bfloat16") return multiply<__nv_bfloat16, __nv_bfloat16>(settings, {CUDA_R_16BF, CUDA_R_16BF}, 256);
  if (type == "e4m3") return multiply<__nv_fp8_e4m3, __nv_bfloat16>(settings, {CUDA_R_8F_E4M3, CUDA_R_16BF}, 256);
  if (type == "double")
    return multiply<double, double, double>(settings, {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F}, 256);
  if (type == "int8")
    return multiply<std::int8_t, int, int>(settings, {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I}, 64);
  std::puts(
      "arguments: type=half|bfloat16|e4m3|int8|double [m=1024 n=32 k=32 ld_pad=0 beta=0 epilogue=none|bias|gelu]\n"
      "           [algorithm= tile= stages= splits=] [at_end=a|b|c]");
  return kNotRun;
}
