#pragma once

#include <optional>
#include <vector>

#include "gpuconform/ops/case.h"
#include "src/tensor/rows.h"

// What each row op contributes to the reference. evaluate() is Eigen's result, in double for inputs that float holds
// and in long double for double. The functions named define check it: they are plain loops in long double.

namespace gpuconform {

using WideRow = std::vector<long double>;

/// Of one line; a reduction gives one value. For unary, x is any run of elements.
WideRow evaluate(const Reduce& op, const Row& x);
WideRow evaluate(const Scan& op, const Row& x);
WideRow evaluate(const Softmax& op, const Row& x);
WideRow evaluate(const Unary& op, const Row& x);

WideRow define(const Reduce& op, const Row& x);
WideRow define(const Scan& op, const Row& x);
WideRow define(const Softmax& op, const Row& x);
long double define(UnaryFunction fn, long double x);

/// An RMS norm has no bias, and takes the mean for 0.
struct NormInputs {
  Row x;
  const Row& weight;
  const std::optional<Row>& bias;
};

struct MeanAndVariance {
  long double mean;
  long double variance;
};

struct Normalised : MeanAndVariance {
  WideRow y;
};

Normalised evaluate(const NormOp& op, const NormInputs& row);
MeanAndVariance defineMoments(const NormInputs& row);

/// (x - mean) / deviation * weight + bias.
WideRow defineNorm(const NormInputs& row, long double mean, long double deviation);

/// A row of q, of the mask or of the output belongs to a query, and one of k or v to a key.
struct AttentionInputs {
  AttentionInputs(const Attention& op, const std::vector<Array>& operands);

  Rows q, k, v;
  std::optional<Rows> mask;
};

/// Which query a row belongs to, and which keys it draws on.
struct Query {
  Query(const Attention& op, Index itsRow);

  Index row;
  Index batch;
  Index head;
  Index position;
  Index keyHead;
  KeyRange keys;

  [[nodiscard]] Index rowOfKey(const Attention& op, Index key) const {
    return (batch * op.keyHeads() + keyHead) * op.kvLen + key;
  }
};

/// A weight p may be off by w = p * (relative + ofScore * S(score) + ofLargest * |largest score|) + absolute,
/// and by p if that is below `absolute`.
struct WeightError {
  double relative;
  double ofScore;
  double ofLargest;
  double absolute;
};

/// The output of one query, and the sizes of what it is made of.
struct Attended {
  WideRow o;
  Row normOfTerms;   ///< sqrt(sum (p v)^2)
  Row normOfErrors;  ///< sqrt(sum (w v)^2)
  Row sumOfErrors;   ///< sum w |v|, with the w of `alike`; empty without that
  double normOfWeightErrors;
  double sumOfWeightErrors;
  double largestScore;
  double largestWeight;
};

/// For `count` queries of one head. It takes memory linear in the length, and what is not finite in k and v for 0.
std::vector<Attended> evaluate(const Attention& op, const AttentionInputs& inputs, const Query& first, Index count,
                               const WeightError& error, const std::optional<WeightError>& alike);

/// For each of the query's keys. A mask of minus infinity hides even a NaN.
WideRow defineScores(const Attention& op, const AttentionInputs& inputs, const Query& query);

/// Scores past the query's keys belong to values of 0.
WideRow defineOutput(const Attention& op, const AttentionInputs& inputs, const Query& query, const WideRow& scores);

/// exp(score) over their sum.
WideRow defineWeights(const WideRow& scores);

}  // namespace gpuconform
