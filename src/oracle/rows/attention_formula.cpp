#include <algorithm>
#include <cmath>

#include "src/oracle/rows/alike_weights.h"
#include "src/oracle/rows/formula.h"
#include "src/support/lazy.h"

namespace gpuconform::rows {
namespace {

// For each head of keys and each column of the output: whether a NaN or an infinity reaches it by a weight of 0.
std::vector<bool> spoiltColumns(const Attention& op, const AttentionInputs& inputs) {
  const auto isFinite = [](double value) { return std::isfinite(value); };
  std::vector<bool> spoilt(op.batch * op.keyHeads() * op.d);
  if (!hasSources(op)) return spoilt;  // no family has such keys or values
  for (Index key = 0; key < inputs.k.count(); ++key) {
    const bool isKeyFinite = std::ranges::all_of(inputs.k[key], isFinite);
    const Row v = inputs.v[key];
    for (Index i = 0; i < op.d; ++i) {
      if (!isKeyFinite || !isFinite(v[i])) spoilt[key / op.kvLen * op.d + i] = true;
    }
  }
  return spoilt;
}

class AttentionFormula final : public Formula {
 public:
  AttentionFormula(const Attention& op, const std::vector<Array>& operands)
      : op_(op), inputs_(op, operands), isGiven_(hasSources(op)), isSpoilt_(spoiltColumns(op, inputs_)) {}

  [[nodiscard]] int axis() const override { return 3; }
  [[nodiscard]] Index rowsAtOnce() const override {
    return std::max(std::clamp<Index>(op_.qLen, 1, 64), kBlockSize / 8 / op_.kvLen / op_.d);
  }

  [[nodiscard]] WideRow define(Index row) const override {
    const Query query(op_, row);
    return defineOutput(op_, inputs_, query, defineScores(op_, inputs_, query));
  }

  [[nodiscard]] Estimates estimate(Index first, Index count, const Leniency& leniency, Effort effort) const override {
    Estimates all(count * op_.d);
    for (Index row = first; row < first + count;) {
      const Query query(op_, row);
      const Index inHead = std::min(first + count - row, op_.qLen - query.position);
      for (const Attended& each :
           evaluate(op_, inputs_, query, inHead, errorOfWeights(leniency), errorInOneDirection(leniency))) {
        estimateRow(Query(op_, row), each, leniency, effort, std::span(all).subspan((row - first) * op_.d, op_.d));
        ++row;
      }
    }
    return all;
  }

 private:
  [[nodiscard]] WeightError errorOfWeights(const Leniency& leniency) const {
    const Format& input = formatOf(op_.precision);
    const double u = leniency.wide->roundoff;
    const double ofNarrowSteps = leniency.steps == leniency.wide ? 0 : leniency.steps->roundoff;
    const double ofNarrowSum = leniency.accumulator == leniency.wide ? 0 : leniency.ofSum(op_.d);
    return {.relative = input.roundoff + leniency.ofFactors + 2 * ofNarrowSteps,
            .ofScore = u * (static_cast<double>(op_.d) / 4 + 4) + leniency.ofFactors + ofNarrowSteps + ofNarrowSum,
            .ofLargest = u + ofNarrowSteps,
            .absolute = std::max(leniency.wide->smallestNormal,
                                 leniency.flushes ? input.smallestNormal : input.smallestSubnormal / 2)};
  }

  // The rounding of 16-bit weights is so coarse that adding it up in full would hide thousands of keys.
  [[nodiscard]] bool followsEachRounding(const Leniency& leniency) const {
    return isGiven_ && leniency.isStrict() && !isWide(op_.precision);
  }

  // Users' keys may be alike, and so err alike.
  [[nodiscard]] std::optional<WeightError> errorInOneDirection(const Leniency& leniency) const {
    if (!isGiven_) return std::nullopt;
    WeightError error = errorOfWeights(leniency);
    if (followsEachRounding(leniency)) error.relative = error.absolute = 0;
    return error;
  }

  // The weights of the keys that a query sees, and their values. Both are empty unless there is `effort` to spend.
  struct Seen {
    WideRow weights;
    std::vector<Row> values;
  };

  [[nodiscard]] Seen seenBy(const Query& query, Effort effort) const {
    if (effort == Effort::kNone) return {};
    Seen seen{defineWeights(defineScores(op_, inputs_, query)), {}};
    for (Index key = query.keys.first; key < query.keys.end; ++key)
      seen.values.push_back(inputs_.v[query.rowOfKey(op_, key)]);
    return seen;
  }

  [[nodiscard]] Row errorsOfRoundings(const Seen& seen, const Leniency& leniency) const {
    if (seen.weights.empty() || !followsEachRounding(leniency)) return Row(op_.d);
    return errorsOfAlikeWeights(seen.weights, seen.values, errorOfWeights(leniency));
  }

  // Where the weights are all alike, or one has it all, the scores add no error: each weight errs by this much.
  [[nodiscard]] std::optional<double> errorOfPlainWeights(const Query& query, const Attended& row,
                                                          const Leniency& leniency) const {
    if (isGiven_ || !leniency.isStrict()) return std::nullopt;
    const WeightError error = errorOfWeights(leniency);
    if (op_.data == Family::kCensus && !op_.additiveMask)
      return error.relative + error.absolute * static_cast<double>(query.keys.end - query.keys.first);
    // That one is not 1 in a kernel that subtracts more than the maximum.
    if (op_.data == Family::kLookup && row.largestWeight > 1 - 0x1p-30) return error.relative;
    return std::nullopt;
  }

  // Whatever the weights are, an output is a mean of the values. Twice the largest leaves room for all rounding.
  [[nodiscard]] double reachOf(Index headOfKeys) const {
    return reaches_[headOfKeys].get([&] {
      double largest = 0;
      for (Index key = 0; key < op_.kvLen; ++key) {
        for (const double value : inputs_.v[headOfKeys * op_.kvLen + key]) largest = std::max(largest, std::abs(value));
      }
      return 2 * largest;
    });
  }

  void estimateRow(const Query& query, const Attended& row, const Leniency& leniency, Effort effort,
                   std::span<Estimate> estimates) const {
    const Index head = query.rowOfKey(op_, 0) / op_.kvLen;
    const auto isSpoilt = isSpoilt_.begin() + head * op_.d;
    const bool isAnySpoilt = std::count(isSpoilt, isSpoilt + op_.d, true) > 0;
    // Such scores, as those of a query whose keys are all masked by the lowest number, have no digits left to compare.
    constexpr double kMostErrorOfScores = 0.25;
    if (leniency.wide->roundoff * std::abs(row.largestScore) > kMostErrorOfScores) {
      // A kernel may take the lowest number for minus infinity. But on a user's own data, its NaN spoils their model.
      const bool isBounded = isGiven_ && !isAnySpoilt && std::abs(row.largestScore) <= leniency.range->largest;
      std::ranges::fill(estimates,
                        Estimate{.unit = isBounded ? reachOf(head) : 0, .isFree = true, .isBounded = isBounded});
      return;
    }
    const WideRow values = isAnySpoilt ? define(query.row) : row.o;
    const Index keys = query.keys.end - query.keys.first;
    const double ofSum = std::max(leniency.wide->roundoff * (static_cast<double>(keys) / 16 + 4), leniency.ofSum(keys));
    const Seen seen = seenBy(query, effort);
    const Row ofPlainOrders = errorsOfSums(seen, row, leniency);
    const Row ofRoundings = errorsOfRoundings(seen, leniency);
    const std::optional<double> ofPlainWeights = errorOfPlainWeights(query, row, leniency);
    for (Index i = 0; i < op_.d; ++i) {
      const auto size = static_cast<double>(std::abs(row.o[i]));
      // What may be lost in full counts a quarter, as the threshold is four units.
      double ofWeights = row.normOfErrors[i] + size * (row.normOfWeightErrors + row.sumOfWeightErrors / 4);
      if (isGiven_) {
        const double ofAlike = std::isfinite(ofRoundings[i]) ? ofRoundings[i] : 0;
        ofWeights = std::max(ofWeights, ofAlike + (row.sumOfErrors[i] + size * row.sumOfWeightErrors) / 4);
      }
      if (ofPlainWeights) {
        // A kernel that normalises tile by tile rounds the equal weights of each tile its own way.
        const double ofTiles = op_.data == Family::kCensus ? 3 * row.normOfTerms[i] : 0;
        ofWeights = *ofPlainWeights * (size + ofTiles) / 4;
      }
      const double ofSums = std::max(ofSum * (size + 2 * row.normOfTerms[i]), ofPlainOrders[i]);
      // Code may divide by the sum of the weights last.
      const double undivided = std::sqrt(static_cast<double>(keys)) * row.normOfTerms[i] / row.largestWeight;
      estimates[i] = {.value = values[i],
                      .unit = ofWeights + ofSums + static_cast<double>(keys) * leniency.tiny(),
                      .mayBeNan = isSpoilt[i],
                      .excuse = undivided > leniency.range->largest ? Excuse::kIfNotFinite : Excuse::kNever};
    }
  }

  // Of the sum of each column, and of that of the weights. There are too many to try all orders on.
  [[nodiscard]] Row errorsOfSums(const Seen& seen, const Attended& row, const Leniency& leniency) const {
    Row errors(op_.d);
    const auto& [weights, values] = seen;
    if (weights.empty()) return errors;
    const long double largest = std::ranges::max(weights);
    Row powers(weights.size());
    std::vector<Row> terms(op_.d, powers);
    for (std::size_t key = 0; key < weights.size(); ++key) {
      powers[key] = static_cast<double>(weights[key] / largest);
      for (Index i = 0; i < op_.d; ++i) terms[i][key] = powers[key] * values[key][i];
    }
    const double ofPowers = leniency.ofPlainOrders(powers, Effort::kUsualOrders);
    for (Index i = 0; i < op_.d; ++i)
      errors[i] = static_cast<double>(
          largest * (leniency.ofPlainOrders(terms[i], Effort::kUsualOrders) + std::abs(row.o[i]) * ofPowers));
    return errors;
  }

  Attention op_;
  AttentionInputs inputs_;
  bool isGiven_;
  std::vector<bool> isSpoilt_;
  LazyMap<Index, double> reaches_;
};

}  // namespace

std::unique_ptr<Formula> formulaOf(const Attention& op, const std::vector<Array>& operands) {
  return std::make_unique<AttentionFormula>(op, operands);
}

}  // namespace gpuconform::rows
