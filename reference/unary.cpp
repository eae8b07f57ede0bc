#include <cmath>
#include <numbers>

#include "reference/wider.h"

namespace gpuconform {
namespace {

// gelu_tanh is x times the sigmoid of this.
template <class Real, class Values>
Values twiceTheArgumentOfTanh(const Values& x) {
  return std::sqrt(8 / std::numbers::pi_v<Real>) * (x + static_cast<Real>(0.044715L) * x * x * x);
}

template <class Real>
Column<Real> applied(UnaryFunction fn, const Column<Real>& x) {
  using enum UnaryFunction;
  const auto sigmoid = [](const Column<Real>& z) -> Column<Real> { return (1 + exponentialsOf<Real>(-z)).inverse(); };
  const auto gated = [&](const Column<Real>& gate) -> Column<Real> { return (gate == 0).select(Real{0}, x * gate); };
  switch (fn) {
    case kExp:
      return exponentialsOf(x);
    case kExpm1:
      return x.expm1();
    case kLog:
      return x.log();
    case kLog1p:
      return x.log1p();
    case kSin:
      return x.sin();
    case kCos:
      return x.cos();
    case kTanh:
      return x.tanh();
    case kErf:
      return x.unaryExpr([](Real value) { return std::erf(value); });
    case kSqrt:
      return x.sqrt();
    case kRsqrt:
      return x.sqrt().inverse();
    case kSigmoid:
      return sigmoid(x);
    case kSilu:
      return gated(sigmoid(x));
    case kGelu:
      return gated((-x / std::numbers::sqrt2_v<Real>).unaryExpr([](Real value) { return std::erfc(value) / 2; }));
    case kGeluTanh:
      return gated(sigmoid(twiceTheArgumentOfTanh<Real>(x)));
    case kRelu:
      return (x < 0).select(Real{0}, x);
    default:
      return x.isNaN().select(x, x.sign());
  }
}

}  // namespace

WideRow evaluate(const Unary& op, const Row& x) {
  return withWiderType(op.precision, [&]<class Real>(Real) { return wideRowOf(applied(op.fn, columnOf<Real>(x))); });
}

long double define(UnaryFunction fn, long double x) {
  using enum UnaryFunction;
  const bool isLowest = x == -HUGE_VALL;
  switch (fn) {
    case kExp:
      return std::exp(x);
    case kExpm1:
      return std::expm1(x);
    case kLog:
      return std::log(x);
    case kLog1p:
      return std::log1p(x);
    case kSin:
      return std::sin(x);
    case kCos:
      return std::cos(x);
    case kTanh:
      return std::tanh(x);
    case kErf:
      return std::erf(x);
    case kSqrt:
      return std::sqrt(x);
    case kRsqrt:
      return 1 / std::sqrt(x);
    case kSigmoid:
      return 1 / (1 + std::exp(-x));
    case kSilu:
      return isLowest ? 0 : x / (1 + std::exp(-x));
    case kGelu:
      return isLowest ? 0 : x * std::erfc(-x / std::numbers::sqrt2_v<long double>) / 2;
    case kGeluTanh:
      return isLowest ? 0 : x / (1 + std::exp(-twiceTheArgumentOfTanh<long double>(x)));
    case kRelu:
      return x < 0 ? 0 : x;
    default:
      return x == 0 || std::isnan(x) ? x : std::copysign(1.0L, x);
  }
}

}  // namespace gpuconform
