#pragma once

#include <optional>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"
#include "reference/plain_order.h"

// What each op contributes to the reference. Its oracle adds alpha, beta and the scales, once for all.

namespace gpuconform {

/// The two factors of a sum op. For an op with one input, both are that input.
struct Factors {
  Array left;
  Array right;
};

inline Factors factorsOf(const Case& anyCase, const std::vector<Array>& operands) {
  const auto [left, right] = factorIndicesOf(operandsOf(anyCase));
  return {operands[left], operands[right]};
}

/// Eigen's product in the wide type of the factors, in the layout of the op's output less its gaps.
/// The dense ops can add up their sums in a plain order instead.
Array multiply(const Gemm& op, const Factors& factors, const std::optional<PlainOrder>& order = {});
Array multiply(const Syrk& op, const Factors& factors, const std::optional<PlainOrder>& order = {});
Array multiply(const ConvBackwardFilter& op, const Factors& factors, const std::optional<PlainOrder>& order = {});
Array multiply(const ConvForward& op, const Factors& factors, const std::optional<PlainOrder>& order = {});
Array multiply(const ConvBackwardData& op, const Factors& factors, const std::optional<PlainOrder>& order = {});
Array multiply(const Spmv& op, const Factors& factors);
Array multiply(const Spmm& op, const Factors& factors);
Array multiply(const Spgemm& op, const Factors& factors);

/// The number of terms of each element in float, laid out as the product is, if no factor has a zero.
/// Nothing where that is sumLength() for all, or a pattern decides it.
inline std::optional<Array> unevenTermCounts(const Gemm& /*op*/) { return std::nullopt; }
inline std::optional<Array> unevenTermCounts(const Syrk& /*op*/) { return std::nullopt; }
inline std::optional<Array> unevenTermCounts(const SparseOp& /*op*/) { return std::nullopt; }
std::optional<Array> unevenTermCounts(const ConvBackwardFilter& op);
std::optional<Array> unevenTermCounts(const ConvForward& op);
std::optional<Array> unevenTermCounts(const ConvBackwardData& op);

/// The same product by its definition, one element at a time.
TermSource termSource(const Gemm& op, const Factors& factors);
TermSource termSource(const Syrk& op, const Factors& factors);
TermSource termSource(const Spmv& op, const Factors& factors);
TermSource termSource(const Spmm& op, const Factors& factors);
TermSource termSource(const Spgemm& op, const Factors& factors);
TermSource termSource(const ConvBackwardFilter& op, const Factors& factors);
TermSource termSource(const ConvForward& op, const Factors& factors);
TermSource termSource(const ConvBackwardData& op, const Factors& factors);

/// One way to divide. The defaults are the correct one; diagnosis tries the others.
struct Divider {
  Precision precision;
  Rule rule;
  bool fused = false;                       ///< whether the naive rule multiplies and subtracts in one step
  std::optional<int> reciprocalError = {};  ///< set to multiply by a reciprocal that is this many ulps off
  bool startsFromQuotient = false;          ///< as the naive rule does, where the others start from the exact remainder

  [[nodiscard]] double quotient(double x, double y) const;
};

/// Eigen's result, in the wide type of x and y.
Array divide(const Modulus& op, const Array& x, const Array& y);
Array divide(const IntDivide& op, const Array& x, const Array& y);

/// One element, by other means than Eigen's: from the exact remainder in long double.
double divide(const Modulus& op, const Divider& divider, double x, double y);
double divide(const IntDivide& op, const Divider& divider, double x, double y);

}  // namespace gpuconform
