#pragma once

#include <string>

#include "gpuconform/ops/op.h"

namespace gpuconform {

enum class Transposes : std::uint8_t { kNN, kNT, kTN, kTT };
inline Names namesOf(Transposes /*tag*/) { return {"nn", "nt", "tn", "tt"}; }

/// C = alpha * op(A) * op(B) + beta * C, column-major, for each entry of a strided batch. op(A) is m x k.
struct Gemm : SumOp {
  static constexpr std::string_view kName = "gemm";
  static constexpr int kOperands = 3;

  template <class T>
  struct Pointers {
    const T* a;
    const T* b;
    T* c;
  };

  Index m = kUnset;
  Index n = kUnset;
  Index k = kUnset;
  Transposes trans = Transposes::kNN;
  Index ldPad = 0;
  Index offset = 0;
  Index batch = 1;
  Index batchGap = 0;
  double aDensity = 1;
  double bDensity = 1;
  std::string a, b, c;

  [[nodiscard]] bool transposesA() const { return trans == Transposes::kTN || trans == Transposes::kTT; }
  [[nodiscard]] bool transposesB() const { return trans == Transposes::kNT || trans == Transposes::kTT; }
  [[nodiscard]] Index lda() const { return leadingDimension(transposesA() ? k : m, ldPad); }
  [[nodiscard]] Index ldb() const { return leadingDimension(transposesB() ? n : k, ldPad); }
  [[nodiscard]] Index ldc() const { return leadingDimension(m, ldPad); }
  [[nodiscard]] Index strideA() const { return checkedProduct(lda(), transposesA() ? m : k) + batchGap; }
  [[nodiscard]] Index strideB() const { return checkedProduct(ldb(), transposesB() ? k : n) + batchGap; }
  [[nodiscard]] Index strideC() const { return checkedProduct(ldc(), n) + batchGap; }
  [[nodiscard]] Index sumLength() const { return k; }

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  void check() const;
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
