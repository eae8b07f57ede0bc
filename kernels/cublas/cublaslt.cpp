#include <cublasLt.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "gpuconform/ops/case_text.h"
#include "kernels/cublas/common.h"
#include "kernels/cublas/cublas.h"
#include "kernels/library_call.h"
#include "src/support/hash.h"

namespace gpuconform {
namespace {

using Algorithm = cublasLtMatmulAlgo_t;

cublasLtHandle_t handle() {
  static const auto owned = own<cublasLtHandle_t>([](auto* made) { check(cublasLtCreate(made)); }, cublasLtDestroy);
  return owned.get();
}

// For the functions that say whether an algorithm fits. They have these ways to say no; any other status is an error.
bool accepts(cublasStatus_t status, std::source_location where = std::source_location::current()) {
  const bool refuses = status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH ||
                       status == CUBLAS_STATUS_INVALID_VALUE;
  if (!refuses) check(status, where);
  return !refuses;
}

template <class Value>
std::vector<Value> capabilities(const Algorithm& algorithm, cublasLtMatmulAlgoCapAttributes_t attribute) {
  std::size_t bytes = 0;
  check(cublasLtMatmulAlgoCapGetAttribute(&algorithm, attribute, nullptr, 0, &bytes));
  // Zero also stands for "undefined" in an algorithm without tiles or stages.
  std::vector<Value> values(std::max<std::size_t>(bytes / sizeof(Value), 1));
  if (bytes > 0) check(cublasLtMatmulAlgoCapGetAttribute(&algorithm, attribute, values.data(), bytes, &bytes));
  return values;
}

template <class Value = std::uint32_t>
Value capability(const Algorithm& algorithm, cublasLtMatmulAlgoCapAttributes_t attribute) {
  return capabilities<Value>(algorithm, attribute)[0];
}

void configure(Algorithm& algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute, std::uint32_t value) {
  check(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, attribute, &value, sizeof(value)));
}

// One case, and the algorithms that take it.
template <class T>
class Matmul {
 public:
  Matmul(const Gemm& op, cublasComputeType_t compute)
      : op_(op),
        compute_(compute),
        description_(
            own<cublasLtMatmulDesc_t>([&](auto* made) { check(cublasLtMatmulDescCreate(made, compute, kCudaType<T>)); },
                                      cublasLtMatmulDescDestroy)),
        a_(layoutOf(op.transposesA() ? op.k : op.m, op.transposesA() ? op.m : op.k, op.lda(), op.strideA())),
        b_(layoutOf(op.transposesB() ? op.n : op.k, op.transposesB() ? op.k : op.n, op.ldb(), op.strideB())),
        c_(layoutOf(op.m, op.n, op.ldc(), op.strideC())) {
    const auto transA = cublasOperation(op.transposesA()), transB = cublasOperation(op.transposesB());
    check(cublasLtMatmulDescSetAttribute(description_.get(), CUBLASLT_MATMUL_DESC_TRANSA, &transA, sizeof(transA)));
    check(cublasLtMatmulDescSetAttribute(description_.get(), CUBLASLT_MATMUL_DESC_TRANSB, &transB, sizeof(transB)));
  }

  [[nodiscard]] std::vector<Variant<Gemm, T>> variants() const {
    constexpr cudaDataType kType = kCudaType<T>;
    std::array<int, 128> ids{};
    int count = 0;
    check(cublasLtMatmulAlgoGetIds(handle(), compute_, kType, kType, kType, kType, kType, ids.size(), ids.data(),
                                   &count));
    std::vector<Variant<Gemm, T>> found;
    for (const int id : std::span(ids).first(count)) {
      Algorithm algorithm{};
      if (!accepts(cublasLtMatmulAlgoInit(handle(), compute_, kType, kType, kType, kType, kType, id, &algorithm))) {
        continue;
      }
      // The plain compute type has the algorithms without TF32 already.
      if (usesTf32(algorithm) != (compute_ == CUBLAS_COMPUTE_32F_FAST_TF32) || !isAlignedFor(algorithm)) continue;
      if (const auto tiling = chooseTiling(algorithm))
        addSplits(found, algorithm, fmt::format("algo{}_{}", id, *tiling));
    }
    return found;
  }

 private:
  [[nodiscard]] Owned<cublasLtMatrixLayout_t> layoutOf(Index rows, Index columns, Index leading, Index stride) const {
    auto layout = own<cublasLtMatrixLayout_t>(
        [&](auto* made) { check(cublasLtMatrixLayoutCreate(made, kCudaType<T>, rows, columns, leading)); },
        cublasLtMatrixLayoutDestroy);
    if (const int batch = narrow(op_.batch); batch > 1) {
      check(cublasLtMatrixLayoutSetAttribute(layout.get(), CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof(batch)));
      check(cublasLtMatrixLayoutSetAttribute(layout.get(), CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride,
                                             sizeof(stride)));
    }
    return layout;
  }

  static bool usesTf32(const Algorithm& algorithm) {
    return (capability<std::uint64_t>(algorithm, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS) &
            CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32) != 0;
  }

  // The library's own check never sees the pointers, and the demand holds for each one of a batch.
  [[nodiscard]] bool isAlignedFor(const Algorithm& algorithm) const {
    const Operands operands = op_.operands();
    const std::array strides = {op_.strideA(), op_.strideB(), op_.strideC()};
    const auto fits = [&](int operand, cublasLtMatmulAlgoCapAttributes_t attribute) {
      const std::size_t needed = std::max<std::size_t>(capability(algorithm, attribute), 1);
      return alignmentOf(op_, operands[operand]) >= needed &&
             (op_.batch == 1 || strides[operand] * sizeof(T) % needed == 0);
    };
    return fits(0, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES) && fits(1, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES) &&
           fits(2, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES) && fits(2, CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES);
  }

  [[nodiscard]] std::optional<std::size_t> workspaceOf(const Algorithm& algorithm) const {
    cublasLtMatmulHeuristicResult_t result{};
    const cublasStatus_t status = cublasLtMatmulAlgoCheck(handle(), description_.get(), a_.get(), b_.get(), c_.get(),
                                                          c_.get(), &algorithm, &result);
    return accepts(status) ? std::optional(result.workspaceSize) : std::nullopt;
  }

  // Tiles, stages and options make up to millions of combinations. Each case draws its own, so that the suite as a
  // whole ranges over them. Where few are valid, the library's heuristic picks one.
  [[nodiscard]] std::optional<std::string> chooseTiling(Algorithm& algorithm) const {
    const auto tiles = capabilities<std::uint32_t>(algorithm, CUBLASLT_ALGO_CAP_TILE_IDS);
    const auto stages = capabilities<std::uint32_t>(algorithm, CUBLASLT_ALGO_CAP_STAGES_IDS);
    const std::size_t options = capability(algorithm, CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX) + 1;
    const std::size_t combinations = tiles.size() * stages.size() * options;
    constexpr std::size_t kMostDraws = 200;
    const std::uint64_t key = hashOf(0, caseText(op_));
    for (std::size_t draw = 0; draw < std::min(combinations, kMostDraws); ++draw) {
      const std::size_t combination = (combinations <= kMostDraws ? key + draw : hashOf(key, draw)) % combinations;
      const std::uint32_t tile = tiles[combination % tiles.size()];
      const std::uint32_t stage = stages[combination / tiles.size() % stages.size()];
      const auto option = static_cast<std::uint32_t>(combination / tiles.size() / stages.size());
      configure(algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID, tile);
      configure(algorithm, CUBLASLT_ALGO_CONFIG_STAGES_ID, stage);
      configure(algorithm, CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION, option);
      if (workspaceOf(algorithm)) return fmt::format("tile{}_stages{}_option{}", tile, stage, option);
    }
    return combinations > kMostDraws && configureByHeuristic(algorithm) ? std::optional("heuristic") : std::nullopt;
  }

  [[nodiscard]] bool configureByHeuristic(Algorithm& algorithm) const {
    const auto preference = own<cublasLtMatmulPreference_t>(
        [](auto* made) { check(cublasLtMatmulPreferenceCreate(made)); }, cublasLtMatmulPreferenceDestroy);
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      check(cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value, sizeof(value)));
    };
    const Operands operands = op_.operands();
    const auto alignment = [&](int operand) { return static_cast<std::uint32_t>(alignmentOf(op_, operands[operand])); };
    prefer(CUBLASLT_MATMUL_PREF_SEARCH_MODE, CUBLASLT_SEARCH_LIMITED_BY_ALGO_ID);
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{32} << 20);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment(0));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment(1));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment(2));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment(2));
    cublasLtMatmulHeuristicResult_t result{};
    result.algo = algorithm;
    int found = 0;
    const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
        handle(), description_.get(), a_.get(), b_.get(), c_.get(), c_.get(), preference.get(), 1, &result, &found);
    algorithm = result.algo;
    return accepts(status) && found == 1;
  }

  void addSplits(std::vector<Variant<Gemm, T>>& found, Algorithm algorithm, const std::string& name) const {
    addIfAccepted(found, algorithm, name);
    if (capability(algorithm, CUBLASLT_ALGO_CAP_SPLITK_SUPPORT) == 0) return;
    // Counts that divide k and counts that do not, in turn.
    const auto splits = static_cast<std::uint32_t>(2 + hashOf(1, caseText(op_)) % 6);
    if (op_.k < 16 * Index{splits}) return;
    configure(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, splits);
    for (const auto& [scheme, word] : {std::pair(CUBLASLT_REDUCTION_SCHEME_INPLACE, "inplace"),
                                       std::pair(CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE, "compute_type"),
                                       std::pair(CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE, "output_type")}) {
      if ((capability(algorithm, CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK) & scheme) == 0) continue;
      configure(algorithm, CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, scheme);
      addIfAccepted(found, algorithm, fmt::format("{}_split{}_{}", name, splits, word));
    }
  }

  void addIfAccepted(std::vector<Variant<Gemm, T>>& found, const Algorithm& algorithm, const std::string& name) const {
    const auto bytes = workspaceOf(algorithm);
    if (!bytes) return;
    const auto run = [*this, algorithm, bytes](const Call<Gemm, T>& call) {
      const T alpha = call.alpha(), beta = call.beta();
      check(cublasLtMatmul(handle(), description_.get(), &alpha, call.a, a_.get(), call.b, b_.get(), &beta, call.c,
                           c_.get(), call.c, c_.get(), &algorithm, *bytes == 0 ? nullptr : call.workspace(*bytes),
                           *bytes, nullptr));
    };
    found.push_back({name, {usesTf32(algorithm) ? Arithmetic::kTf32 : Arithmetic::kIeee, true}, run});
  }

  Gemm op_;
  cublasComputeType_t compute_;
  Owned<cublasLtMatmulDesc_t> description_;
  Owned<cublasLtMatrixLayout_t> a_, b_, c_;
};

template <class T>
std::vector<Variant<Gemm, T>> algorithms(const Gemm& op, cublasComputeType_t compute) {
  // Unlike cuBLAS, which has the quick returns of BLAS. Some algorithms accept such a product, and then fail to run.
  if (std::min({op.m, op.n, op.k}) == 0) throw Unsupported("cuBLASLt promises nothing for an empty matrix");
  return Matmul<T>(op, compute).variants();
}

}  // namespace

void addCublasLtSubjects(Subjects& subjects) {
  subjects.addVariants<Gemm>("cublaslt", []<class T>(const Gemm& op, T) {
    return algorithms<T>(op, pick<T>(CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_64F));
  });
  subjects.addVariants<Gemm, float>(
      "cublaslt_tf32", [](const Gemm& op, float) { return algorithms<float>(op, CUBLAS_COMPUTE_32F_FAST_TF32); });
  subjects.addLibrary([] {
    return loadedLibrary("cublaslt", versionFrom(cublasLtGetProperty),
                         reinterpret_cast<const void*>(cublasLtGetProperty));
  });
}

}  // namespace gpuconform
