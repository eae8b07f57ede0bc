#pragma once

#include "reference/row_ops.h"

namespace gpuconform::rows {

/// The unit of the error of each sum of `weights` times a column of `values`, which has a row for each weight, if the
/// weights are rounded as `error` says and those that are alike round the same way.
Row errorsOfAlikeWeights(const WideRow& weights, const std::vector<Row>& values, const WeightError& error);

}  // namespace gpuconform::rows
