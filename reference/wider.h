#pragma once

#include <Eigen/Core>

#include "reference/row_ops.h"

namespace gpuconform {

template <class Real>
using Column = Eigen::Array<Real, Eigen::Dynamic, 1>;

/// Calls `function` with a zero of the type in which a row op on inputs of this precision is evaluated.
template <class Function>
auto withWiderType(Precision inputs, Function function) {
  return wideTypeOf(inputs) == Precision::kFloat ? function(0.0) : function(0.0L);
}

template <class Real>
Column<Real> columnOf(const Row& values) {
  return Eigen::Map<const Column<double>>(values.data(), std::ssize(values)).cast<Real>();
}

template <class Real>
WideRow wideRowOf(const Column<Real>& values) {
  return {values.data(), values.data() + values.size()};
}

/// Eigen's vector code need not give 0 for -infinity.
template <class Real>
Column<Real> exponentialsOf(const Column<Real>& values) {
  return (values == -std::numeric_limits<Real>::infinity()).select(Real{0}, values.exp());
}

}  // namespace gpuconform
