#pragma once

#include <string>

#include "gpuconform/ops/epilogue.h"
#include "gpuconform/ops/op.h"

namespace gpuconform {

enum class Transposes : std::uint8_t { kNN, kNT, kTN, kTT };
inline Names namesOf(Transposes /*tag*/) { return {"nn", "nt", "tn", "tt"}; }

constexpr Transposes transposesOf(bool transposesA, bool transposesB) {
  if (transposesA) return transposesB ? Transposes::kTT : Transposes::kTN;
  return transposesB ? Transposes::kNT : Transposes::kNN;
}

/// How many elements of a factor share a scale: all; a row of op(A) or a column of op(B); or a block, which is 1 x 128
/// in op(A) and 128 x 128 in op(B).
enum class Scale : std::uint8_t { kNone, kTensor, kVector, kBlock };
inline Names namesOf(Scale /*tag*/) { return {"none", "tensor", "vector", "block"}; }
inline constexpr Index kScaleBlock = 128;

/// C = activation(alpha * op(A) * op(B) + beta * C + bias), for each entry of a strided batch. op(A) is m x k.
/// The operands a_scale and b_scale multiply the factors. They and the bias are packed, row-major, and shared by the
/// whole batch.
struct Gemm : SumOp {
  static constexpr std::string_view kName = "gemm";
  static constexpr int kOperands = 3;
  static inline const Names kThresholdKeys = {"gelu"};

  template <class T, class Out = T>
  struct Pointers {
    const T* a;
    const T* b;
    Out* c;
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
  Precision bType = kImpliedType;
  MatrixLayout layout = MatrixLayout::kCol;
  Scale scale = Scale::kNone;
  BiasAxis biasAxis = BiasAxis::kNone;
  Activation activation = Activation::kNone;
  std::string aScale, bScale, bias;

  [[nodiscard]] bool transposesA() const { return trans == Transposes::kTN || trans == Transposes::kTT; }
  [[nodiscard]] bool transposesB() const { return trans == Transposes::kNT || trans == Transposes::kTT; }
  [[nodiscard]] bool isRowMajor() const { return layout == MatrixLayout::kRow; }
  [[nodiscard]] Precision typeOfB() const { return bType == kImpliedType ? precision : bType; }

  /// Whether the rows of op(A), or of op(B), lie together in storage.
  [[nodiscard]] bool storesRowsOfA() const { return transposesA() != isRowMajor(); }
  [[nodiscard]] bool storesRowsOfB() const { return transposesB() != isRowMajor(); }

  [[nodiscard]] Index lda() const { return leadingDimension(storesRowsOfA() ? k : m, ldPad); }
  [[nodiscard]] Index ldb() const { return leadingDimension(storesRowsOfB() ? n : k, ldPad); }
  [[nodiscard]] Index ldc() const { return leadingDimension(isRowMajor() ? n : m, ldPad); }
  [[nodiscard]] Index strideA() const { return checkedProduct(lda(), storesRowsOfA() ? m : k) + batchGap; }
  [[nodiscard]] Index strideB() const { return checkedProduct(ldb(), storesRowsOfB() ? k : n) + batchGap; }
  [[nodiscard]] Index strideC() const { return checkedProduct(ldc(), isRowMajor() ? m : n) + batchGap; }
  [[nodiscard]] Index sumLength() const { return k; }

  /// The same storage in the other layout: C' = op(B)' * op(A)'. The factors trade places, with their types.
  [[nodiscard]] Gemm inOtherLayout() const;

  [[nodiscard]] Features features() const;  // NOLINT(bugprone-derived-method-shadowing-base-method): see Op
  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  void check() const;
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
