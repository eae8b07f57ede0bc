#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/diagnosis/hypotheses.h"
#include "src/oracle/rows/hypotheses/hypotheses.h"

namespace gpuconform::rows {
namespace {

constexpr double kShareOfNorm = 1.0 / 256;

// A seen row, and what its deviation is made of.
struct NormRow {
  explicit NormRow(const SeenRow& itsSeen)
      : seen(itsSeen),
        weights(seen.reference.operands()),
        inputs{seen.line(), weights.weight, weights.bias},
        moments(defineMoments(inputs)),
        n(static_cast<double>(inputs.x.size())),
        eps(opOf<NormOp>(seen).eps) {}

  // The square of the deviation that comes closest to the output.
  [[nodiscard]] long double fittedSquare() const {
    const WideRow undivided = defineNorm({inputs.x, inputs.weight, std::nullopt}, moments.mean, 1);
    long double products = 0;
    long double squares = 0;
    for (std::size_t i = 0; i < undivided.size(); ++i) {
      products += undivided[i] * (seen.actual[i] - (inputs.bias ? (*inputs.bias)[i] : 0));
      squares += undivided[i] * undivided[i];
    }
    return squares / products * (squares / products);
  }

  const SeenRow& seen;
  NormWeights weights;
  NormInputs inputs;
  MeanAndVariance moments;
  double n;
  double eps;
};

Prediction dividingBy(const std::function<long double(const NormRow&)>& deviationOf) {
  return [=](const SeenRow& seen) {
    const NormRow row(seen);
    return defineNorm(row.inputs, row.moments.mean, deviationOf(row));
  };
}

Explanation wrongDivisor(const Evidence& evidence) {
  const auto unbiased = [](const NormRow& row) {
    return std::sqrt(row.moments.variance * row.n / (row.n - 1) + row.eps);
  };
  if (!rowsOf(evidence).fit(dividingBy(unbiased), kShareOfNorm)) return std::nullopt;
  return "the variance divides by n - 1, in place of n";
}

Explanation epsOutsideRoot(const Evidence& evidence) {
  const auto outside = [](const NormRow& row) { return std::sqrt(row.moments.variance) + row.eps; };
  if (!rowsOf(evidence).fit(dividingBy(outside), kShareOfNorm)) return std::nullopt;
  return "eps is added outside the root";
}

Explanation wrongEps(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  const double eps = partOf<NormOp>(evidence.anyCase())->eps;
  std::vector<double> others = {0,
                                eps * eps,
                                std::sqrt(eps),
                                2 * eps,
                                eps / static_cast<double>(sumLengthOf(evidence.anyCase())),
                                2 * formatOf(evidence.precision()).roundoff,
                                2 * formatOf(evidence.wideType()).roundoff};
  for (int exponent = -12; exponent < 0; ++exponent) others.push_back(std::pow(10, exponent));
  // The witness has its variance near eps, so it shows any other value best.
  for (const SeenRow& seen : rows.all()) {
    if (!seen.isOfFailure && seen.isBad)
      others.push_back(static_cast<double>(NormRow(seen).fittedSquare() - NormRow(seen).moments.variance));
  }
  for (const double other : others) {
    const auto withOther = [&](const NormRow& row) { return std::sqrt(row.moments.variance + other); };
    if (other >= 0 && rows.fit(dividingBy(withOther), kShareOfNorm, std::ssize(others)))
      return fmt::format("eps is {:.2g}, in place of {}", other, eps);
  }
  return std::nullopt;
}

// Its error follows the square of the mean, and is the same for a whole row.
Explanation onePassVariance(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  const double u = formatOf(evidence.wideType()).roundoff;
  for (const SeenRow& seen : rows.all()) {
    const NormRow row(seen);
    const long double squaredMean = row.moments.mean * row.moments.mean;
    const long double mostError = (row.n / 2 + 8) * u * squaredMean;
    const long double error = std::abs(row.fittedSquare() - row.moments.variance - row.eps);
    const bool isExplained = std::isnan(error) ? mostError > row.moments.variance
                                               : error <= mostError + 2 * seen.format().roundoff * row.moments.variance;
    if (seen.isBad && (squaredMean < 16 * row.moments.variance || !isExplained)) return std::nullopt;
  }
  const auto fitted = [](const NormRow& row) {
    return std::sqrt(row.seen.isBad ? row.fittedSquare() : row.moments.variance + row.eps);
  };
  if (!rows.fit(dividingBy(fitted), 0.5)) return std::nullopt;
  return "a one-pass variance: the mean of the squares less the square of the mean cancels";
}

Explanation squaresOverflow(const Evidence& evidence) {
  const auto isLost = [](const SeenRow& seen, Index column) {
    const NormRow row(seen);
    const long double squares = row.n * (row.moments.variance + row.moments.mean * row.moments.mean);
    const double actual = seen.actual[column];
    return squares > formatOf(Precision::kHalf).largest &&
           (std::isnan(actual) || actual == (row.inputs.bias ? (*row.inputs.bias)[column] : 0));
  };
  // One element speaks for its row.
  const SeenRow* last = nullptr;
  const auto isRowLost = [&](const SeenRow& seen, Index column) {
    return std::exchange(last, &seen) == &seen || isLost(seen, column);
  };
  const SeenRows& rows = rowsOf(evidence);
  if (evidence.precision() != Precision::kHalf || !rows.holdsWhereOff(isRowLost)) return std::nullopt;
  return "the squares, or their sum, overflow half";
}

constexpr auto kOfNorms = std::to_array<Hypothesis>({
    {"race", 0, race},
    {"never_written", 0, neverWritten},
    {"reads_padding", 1, readsPadding},
    {"wrong_divisor", 2, wrongDivisor},
    {"eps_outside_root", 2, epsOutsideRoot},
    {"intermediate_overflow", 2, squaresOverflow},
    {"wrong_eps", 3, wrongEps},
    {"one_pass_variance", 3, onePassVariance},
    {"output_cut", 4, outputIsCut},
    {"narrow_partials", 5, narrowSteps},
    {"narrow_accumulator", 6, narrowAccumulator},
    {"zeros", 7, zeros},
});

}  // namespace

std::span<const Hypothesis> hypothesesOf(const NormOp& /*op*/) { return kOfNorms; }

}  // namespace gpuconform::rows
