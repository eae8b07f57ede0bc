#pragma once

#include "gpuconform/ops/row_op.h"

namespace gpuconform {

/// `gelu` is the erf form, and `gelu_tanh` the other.
enum class UnaryFunction : std::uint8_t {
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kSin,
  kCos,
  kTanh,
  kErf,
  kSqrt,
  kRsqrt,
  kSigmoid,
  kSilu,
  kGelu,
  kGeluTanh,
  kRelu,
  kSign
};
inline Names namesOf(UnaryFunction /*tag*/) {
  return {"exp",  "expm1", "log",     "log1p", "sin",  "cos",       "tanh", "erf",
          "sqrt", "rsqrt", "sigmoid", "silu",  "gelu", "gelu_tanh", "relu", "sign"};
}

/// y = fn(x), element by element.
struct Unary : RowOp {
  static constexpr std::string_view kName = "unary";
  static constexpr int kOperands = 2;
  static inline const Names kThresholdKeys = [] {
    Names keys = namesOf(UnaryFunction{});
    keys.emplace_back("fast_math");
    return keys;
  }();

  template <class T, class Out = T>
  struct Pointers {
    const T* x;
    Out* y;
  };

  UnaryFunction fn = UnaryFunction::kExp;
  Index count = kImpliedSize;  ///< read it through elements(); only data=all may leave it out
  Index first = 0;             ///< under data=all, the bit pattern of the first element
  Index offset = 0;
  std::string x;

  [[nodiscard]] Index elements() const { return count == kImpliedSize ? impliedCount() : count; }
  [[nodiscard]] std::vector<Family> families() const;

  /// Itself, unless data=all makes it too large to hold at once.
  [[nodiscard]] std::vector<Unary> pieces() const;

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  void check() const;
  [[nodiscard]] Operands operands() const;

 private:
  [[nodiscard]] Index impliedCount() const;
};

}  // namespace gpuconform
