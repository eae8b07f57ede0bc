#include <cublasLt.h>

#include <numbers>

#include "matrix.h"

namespace {

constexpr std::size_t kWorkspace = std::size_t{32} << 20;

double activated(const std::string& activation, double x) {
  if (activation == "gelu") return x / (1 + std::exp(-std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
  return activation == "relu" ? std::max(x, 0.0) : x;
}

struct Product {
  cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDesc_t matmul = nullptr;
  cublasLtMatrixLayout_t a = nullptr, b = nullptr, c = nullptr;
};

// The library's own choice, among the configurations of `algorithm` if there is one.
void choose(const Product& of, cublasLtMatmulAlgo_t& algorithm, bool isGiven, std::uint32_t alignment) {
  cublasLtMatmulPreference_t preference = nullptr;
  must(cublasLtMatmulPreferenceCreate(&preference));
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    must(cublasLtMatmulPreferenceSetAttribute(preference, attribute, &value, sizeof(value)));
  };
  prefer(CUBLASLT_MATMUL_PREF_SEARCH_MODE, isGiven ? CUBLASLT_SEARCH_LIMITED_BY_ALGO_ID : CUBLASLT_SEARCH_BEST_FIT);
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kWorkspace);
  for (const auto operand : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                             CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
    prefer(operand, alignment);
  cublasLtMatmulHeuristicResult_t result{};
  result.algo = algorithm;
  int found = 0;
  cublasLtMatmulAlgoGetHeuristic(of.handle, of.matmul, of.a, of.b, of.c, of.c, preference, 1, &result, &found);
  must(found == 1 || isGiven ? 0 : -1);
  if (found == 1) algorithm = result.algo;
}

// Each by its number in cublasLt.h.
void configure(const Settings& settings, cublasLtMatmulAlgo_t& algorithm) {
  for (const auto& [key, attribute] : {std::pair("tile", CUBLASLT_ALGO_CONFIG_TILE_ID),
                                       {"stages", CUBLASLT_ALGO_CONFIG_STAGES_ID},
                                       {"option", CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION},
                                       {"swizzle", CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING},
                                       {"splits", CUBLASLT_ALGO_CONFIG_SPLITK_NUM},
                                       {"reduction", CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME}}) {
    if (const int value = settings.number(key, -1); value >= 0)
      must(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, attribute, &value, sizeof(value)));
  }
  if (const auto shape = static_cast<std::uint16_t>(settings.number("cluster", 0)); shape > 0)
    must(
        cublasLtMatmulAlgoConfigSetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID, &shape, sizeof(shape)));
}

cublasComputeType_t computeTypeOf(const std::string& sums) {
  const std::map<std::string, cublasComputeType_t> kinds = {{"float", CUBLAS_COMPUTE_32F},
                                                            {"double", CUBLAS_COMPUTE_64F},
                                                            {"half", CUBLAS_COMPUTE_16F},
                                                            {"int32", CUBLAS_COMPUTE_32I},
                                                            {"tf32", CUBLAS_COMPUTE_32F_FAST_TF32}};
  return kinds.at(sums);
}

ExitStatus multiply(const Settings& settings, const std::string& input) {
  const std::string wide = input == "int8" ? "int32" : (input == "double" ? "double" : "float");
  const std::string compute = settings.text("compute", wide), activation = settings.text("activation", "none");
  const Type ofA = typeNamed(input), ofB = typeNamed(settings.text("b_type", input));
  const Type ofC = typeNamed(settings.text("out", ofA.bytes > 1 ? input : (input == "int8" ? wide : "bfloat16")));
  const Type sums = typeNamed(compute == "tf32" ? "float" : compute);
  const long m = settings.number("m", 1), n = settings.number("n", 1), k = settings.number("k", 1);
  const int batch = settings.number("batch", 1);
  const std::string trans = settings.text("trans", "nn");
  const auto shapeOf = [&](long rows, long columns, bool storesRows) {
    return Matrix::Shape{rows,
                         columns,
                         storesRows,
                         settings.number("ld_pad", 0),
                         settings.number("offset", 0),
                         batch,
                         settings.number("batch_gap", 0)};
  };
  Matrix a(settings, ofA, shapeOf(m, k, trans[0] == 't'), 1), b(settings, ofB, shapeOf(k, n, trans[1] == 't'), 2);
  Matrix c(settings, ofC, shapeOf(m, n, false), 3), bias({{"largest=63"}}, ofC, {m, 1}, 4);
  const bool hasBias = settings.text("bias_axis", "") == "m";

  Product of;
  must(cublasLtCreate(&of.handle));
  must(cublasLtMatmulDescCreate(&of.matmul, computeTypeOf(compute), sums.code));
  const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    must(cublasLtMatmulDescSetAttribute(of.matmul, attribute, static_cast<const void*>(&value),
                                        sizeof(decltype(value))));
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, trans[0] == 't' ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(CUBLASLT_MATMUL_DESC_TRANSB, trans[1] == 't' ? CUBLAS_OP_T : CUBLAS_OP_N);
  const int epilogue = (hasBias ? CUBLASLT_EPILOGUE_BIAS : 0) | (activation == "relu" ? CUBLASLT_EPILOGUE_RELU : 0) |
                       (activation == "gelu" ? CUBLASLT_EPILOGUE_GELU : 0);
  if (epilogue != 0) set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
  if (hasBias) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.toDevice());
  const auto layoutOf = [&](const Matrix& matrix, const Type& type, long rows, long columns, bool isTurned) {
    cublasLtMatrixLayout_t layout = nullptr;
    const long stride = matrix.stride();
    must(cublasLtMatrixLayoutCreate(&layout, type.code, isTurned ? columns : rows, isTurned ? rows : columns,
                                    matrix.leading()));
    if (batch == 1) return layout;
    must(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof(batch)));
    must(
        cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof(stride)));
    return layout;
  };
  of.a = layoutOf(a, ofA, m, k, trans[0] == 't');
  of.b = layoutOf(b, ofB, k, n, trans[1] == 't');
  of.c = layoutOf(c, ofC, m, n, false);
  void *left = a.toDevice(), *right = b.toDevice(), *result = c.toDevice();

  cublasLtMatmulAlgo_t algorithm{};
  const int id = settings.number("algorithm", -1);
  if (id >= 0) {
    must(cublasLtMatmulAlgoInit(of.handle, computeTypeOf(compute), sums.code, ofA.code, ofB.code, ofC.code, ofC.code,
                                id, &algorithm));
  }
  std::uintptr_t bits = 256;
  for (const void* pointer : {left, right, result}) bits |= reinterpret_cast<std::uintptr_t>(pointer);
  choose(of, algorithm, id >= 0, bits & -bits);
  configure(settings, algorithm);
  cublasLtMatmulHeuristicResult_t needs{};
  must(cublasLtMatmulAlgoCheck(of.handle, of.matmul, of.a, of.b, of.c, of.c, &algorithm, &needs));

  const double alpha = settings.real("alpha", 1), beta = settings.real("beta", 0);
  const int status = cublasLtMatmul(of.handle, of.matmul, bytesOf(sums, alpha).data(), left, of.a, right, of.b,
                                    bytesOf(sums, beta).data(), result, of.c, result, of.c, &algorithm,
                                    dirtyWorkspace(needs.workspaceSize), needs.workspaceSize, nullptr);
  c.forEach([&](long entry, long i, long j) {
    double sum = 0;
    for (long l = 0; l < k; ++l) sum += a(entry, i, l) * b(entry, l, j);
    c.set(entry, i, j, activated(activation, alpha * sum + beta * c(entry, i, j) + (hasBias ? bias(0, i, 0) : 0)));
  });
  return c.report(status);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a bad argument may end it so
  if (argc > 2 && std::string(argv[1]) == "gemm") return multiply({{argv + 1, argv + argc}}, argv[2]);
  std::puts(
      "arguments: the case of a column-major gemm without scales, whose sizes are 1 unless given, and then\n"
      "           [algorithm= tile= stages= option= swizzle= cluster= splits= reduction=] [compute=tf32|half]\n"
      "           [data=integers|ones] [largest=3, of the integers] [exponent=0, of all values]");
  return kNotRun;
}
