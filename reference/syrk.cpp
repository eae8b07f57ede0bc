#include "reference/ops.h"

// The whole product of A and its transpose. What lies outside the filled triangle is set aside with beta.

namespace gpuconform {
namespace {

Gemm asGemm(const Syrk& op) {
  Gemm gemm;
  gemm.m = gemm.n = op.n;
  gemm.k = op.k;
  return gemm;
}

Factors withTranspose(const Factors& factors) {
  return {factors.left, factors.right.viewedAs(factors.right.layout().transposed())};
}

}  // namespace

Array multiply(const Syrk& op, const Factors& factors, const std::optional<PlainOrder>& order) {
  return multiply(asGemm(op), withTranspose(factors), order);
}

TermSource termSource(const Syrk& op, const Factors& factors) { return termSource(asGemm(op), withTranspose(factors)); }

}  // namespace gpuconform
