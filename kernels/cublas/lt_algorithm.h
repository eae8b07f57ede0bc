#pragma once

#include <algorithm>
#include <vector>

#include "gpuconform/worker/subjects.h"
#include "kernels/cublas/lt_matmul.h"

// What an algorithm of cuBLASLt can do, and how it is set.

namespace gpuconform::cublaslt {

template <class Value = std::uint32_t>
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

template <class Value = std::uint32_t>
void configure(Algorithm& algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute,
               std::type_identity_t<Value> value) {
  check(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, attribute, &value, sizeof(value)));
}

template <class Value = std::uint32_t>
Value configured(const Algorithm& algorithm, cublasLtMatmulAlgoConfigAttributes_t attribute) {
  Value value = 0;
  std::size_t written = 0;
  check(cublasLtMatmulAlgoConfigGetAttribute(&algorithm, attribute, &value, sizeof(value), &written));
  return value;
}

/// "algo21"
std::string nameOf(const Algorithm& algorithm);

/// Those of the subject's compute type for which the operands are aligned, not yet configured.
std::vector<Algorithm> candidatesFor(const Matmul& matmul);

/// The ways in which it can add up the parts of a split sum.
std::vector<std::uint32_t> reductionsOf(const Algorithm& algorithm);
std::string nameOfReduction(std::uint32_t scheme);

/// Nothing if it does not take the case as it is configured.
std::optional<Variant<Gemm>> variantOf(const Matmul& matmul, const Algorithm& algorithm, const std::string& name);

}  // namespace gpuconform::cublaslt
