#include <cmath>

#include "reference/sum.h"
#include "reference/wider.h"

namespace gpuconform {

Normalised evaluate(const NormOp& op, const NormInputs& row) {
  if (row.x.empty()) return {};
  return withWiderType(op.precision, [&]<class Real>(Real) -> Normalised {
    Column<Real> y = columnOf<Real>(row.x);
    const Real mean = row.bias ? y.mean() : 0;
    y -= mean;
    const Real variance = y.square().mean();
    y = y / std::sqrt(variance + roundTo(wideTypeOf(op.precision), op.eps)) * columnOf<Real>(row.weight);
    if (row.bias) y += columnOf<Real>(*row.bias);
    return {{mean, variance}, wideRowOf(y)};
  });
}

MeanAndVariance defineMoments(const NormInputs& row) {
  const auto count = static_cast<long double>(row.x.size());
  CompensatedSum values;
  for (const double value : row.x) values.add(value);
  const long double mean = row.bias ? values.value() / count : 0;
  CompensatedSum squares;
  for (const double value : row.x) squares.add((value - mean) * (value - mean));
  return {mean, squares.value() / count};
}

WideRow defineNorm(const NormInputs& row, long double mean, long double deviation) {
  WideRow y(row.x.size());
  for (std::size_t i = 0; i < y.size(); ++i)
    y[i] = (row.x[i] - mean) / deviation * row.weight[i] + (row.bias ? (*row.bias)[i] : 0);
  return y;
}

}  // namespace gpuconform
