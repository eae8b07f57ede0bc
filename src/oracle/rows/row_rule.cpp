#include "src/oracle/rows/row_rule.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "src/oracle/rows/output_rounding.h"
#include "src/oracle/structure.h"
#include "src/support/parallel.h"

namespace gpuconform::rows {
namespace {

// What the screen has seen.
struct Tally : Overview {
  Measure worst = {};  // of all the elements
  Index worstPosition = 0;
  double largestPassing = 0;
  double squares = 0;  // of the errors that are finite

  void operator+=(const Tally& other) {
    if (other.worst.isWorseThan(worst)) std::tie(worst, worstPosition) = std::tie(other.worst, other.worstPosition);
    largestPassing = std::max(largestPassing, other.largestPassing);
    largestUnit = std::max(largestUnit, other.largestUnit);
    squares += other.squares;
    judged += other.judged;
  }
};

class RowRule final : public PassRule {
 public:
  RowRule(const RowReference& reference, const Standard& standard, const Array& actual)
      : reference_(reference),
        standard_(standard),
        actual_(actual),
        format_(formatOf(actual.precision())),
        hasPoison_(poisonIn(actual) > 0),
        isGiven_(hasSources(reference.anyCase())),
        leniency_(reference.anyCase(), standard.traits),
        limit_(standard.thresholds.find(reference.formula().thresholdKey(leniency_))->second) {}

  Suspects screen(Judgement& judgement) override {
    PositionSet suspects(actual_.size());
    std::mutex mutex;
    std::vector<Tally> tallies(reference_.blocks());
    forEachTask(reference_.blocks(), [&](Index block) {
      Indices found;
      tallies[block] = screenBlock(block, found);
      const std::scoped_lock lock(mutex);
      for (const Index position : found) suspects.insert(position);
    });
    for (const Tally& each : tallies) tally_ += each;
    Measure{{}, tally_.largestPassing, tally_.largestUnit > 0 ? limit_.value : 0}.recordIn(judgement);
    return {std::move(suspects), tally_.worstPosition};
  }

  [[nodiscard]] Examination examine(Index position) const override {
    const auto [row, column] = reference_.placeOf(position);
    Examination found = examineUnder(reference_.formula(), position, row, column);
    if (found.status == Status::kFail && leniency_.flushes) {
      const bool isFlushed =
          examineUnder(reference_.flushedFormula(), position, row, column).status == Status::kPass ||
          (actual_[position] == 0 && std::abs(reference_.expected()[position]) <= format_.smallestNormal);
      if (isFlushed) std::tie(found.status, found.flushed) = std::pair(Status::kPass, true);
    }
    return found;
  }

  void conclude(double examinedAllowance, Judgement& judgement) const override {
    const bool isAnyFree = tally_.judged < actual_.size();
    if (isAnyFree && judgement.reason.empty())
      judgement.reason = "some elements have no right value, and need only be written";
    if (isAnyFree && tally_.judged == 0) {
      judgement.reason = "no element has a right value";
      judgement.status = Status::kSkipped;
      return;
    }
    applyRmsRule(judgement);
    if (judgement.status == Status::kPass) applyRoundingRule(judgement);
    if (judgement.status != Status::kPass) return;
    // A value beside a tie may be rounded either way, so any allowance at all can move an output by a whole step.
    const double allowance = std::max(limit_.value * tally_.largestUnit, examinedAllowance);
    judgement.blindSpot = blindSpotOf(
        reference_, allowance > 0 ? allowance + ulpOf(format_.precision, reference_.resultSize().largest) : 0);
  }

 private:
  [[nodiscard]] bool isFree(const Estimate& estimate) const { return estimate.isFreeFor(standard_.traits.mayLoseNan); }

  [[nodiscard]] double errorOf(double actual, bool isPoisoned, const Estimate& estimate) const {
    if (isPoisoned && !estimate.mayBePoison) return NAN;
    if (estimate.isBounded && !(std::abs(actual) <= estimate.unit)) return HUGE_VAL;
    if (isFree(estimate)) return 0;
    // A unit that has overflowed would let anything pass.
    if (!std::isfinite(estimate.unit) && std::isfinite(estimate.value))
      return actual == roundTo(format_.precision, estimate.value) ? 0 : HUGE_VAL;
    return errorInUnits(format_, estimate, actual);
  }

  [[nodiscard]] bool isPoisonedAt(Index position) const {
    return std::isnan(actual_[position]) && actual_.isPoisoned(position);
  }

  // Any NaN is as good as another, unless it may be poison.
  [[nodiscard]] Indices differencesOf(const Row& actual, const Row& expected) const {
    Indices differences;
    for (Index i = 0; i < std::ssize(actual); ++i) {
      const bool isSame = std::isnan(actual[i])
                              ? std::isnan(expected[i]) && !hasPoison_
                              : std::bit_cast<std::uint64_t>(actual[i]) == std::bit_cast<std::uint64_t>(expected[i]);
      if (!isSame) differences.push_back(i);
    }
    return differences;
  }

  Tally screenBlock(Index block, Indices& suspects) const {
    const Row expected = reference_.valuesOfBlock(block, reference_.expected());
    const Row actual = reference_.valuesOfBlock(block, actual_);
    const Indices differences = differencesOf(actual, expected);
    const bool mayLoseNan = standard_.traits.mayLoseNan;
    const bool isStrict = leniency_ == reference_.strict() && !mayLoseNan;
    if (isStrict && differences.empty()) return {reference_.overviewOfBlock(block)};

    const std::shared_ptr<const Estimates> estimates = reference_.estimatesOfBlock(block, leniency_);
    Tally tally{isStrict ? reference_.overviewOfBlock(block) : overviewOf(*estimates, expected, mayLoseNan)};
    for (const Index i : differences) {
      const Estimate& estimate = (*estimates)[i];
      const auto position = [&] { return reference_.positionInBlock(block, i); };  // which takes divisions
      const bool isNan = std::isnan(actual[i]);
      if (isNan && estimate.mayBeNan && !std::isnan(expected[i]) && !isFree(estimate)) --tally.judged;
      const double error = errorOf(actual[i], isNan && isPoisonedAt(position()), estimate);
      if (error == 0) continue;
      if (std::isfinite(error)) tally.squares += error * error;
      if (error <= limit_.value) tally.largestPassing = std::max(tally.largestPassing, error);
      if (!(error <= limit_.value)) suspects.push_back(position());
      if (error <= tally.worst.error) continue;
      if (const Measure measure{{}, error, 1}; measure.isWorseThan(tally.worst))
        std::tie(tally.worst, tally.worstPosition) = std::pair(measure, position());
    }
    return tally;
  }

  [[nodiscard]] Examination examineUnder(const Formula& formula, Index position, Index row, Index column) const {
    const Index cost = sumLengthOf(reference_.anyCase()) + 1;
    const double actual = actual_[position];
    if (formula.isAlsoRight(row, actual)) return {Status::kPass, {}, cost};
    Look look;
    double error = NAN;
    for (const Effort effort : {Effort::kNone, Effort::kUsualOrders, Effort::kAllOrders}) {
      look = lookAt(formula, row, column, effort);
      error = errorOf(actual, isPoisonedAt(position), look.estimate.around(look.defined));
      // Only periodic data needs the unusual orders, and no family has any.
      const bool isLastEffort = effort == Effort::kUsualOrders && !isGiven_;
      if (error <= limit_.value || !std::isfinite(error) || isLastEffort) break;
    }
    const Estimate& estimate = look.estimate;
    Examination found{Status::kPass, measureOf(error, actual, look), cost, false, limit_.value * estimate.unit};
    if (error <= limit_.value) {
      const double ofEigen =
          errorInUnits(format_, estimate.around(look.defined), roundTo(format_.precision, estimate.value));
      if (!(ofEigen <= std::max(limit_.value, 1.0)))
        found = {Status::kReferenceFault, measureOf(ofEigen, actual, look), cost};
      return found;
    }
    const bool hidesNonfinite = !std::isfinite(estimate.value) && std::isfinite(actual);
    const bool isExcused = (!std::isfinite(estimate.unit) && !hidesNonfinite) ||
                           (estimate.excuse == Excuse::kIfFormulaSaysSo && formula.mayComeOfLoss(column, actual)) ||
                           (estimate.excuse == Excuse::kIfNotFinite && !std::isfinite(actual));
    found.status = isExcused && !actual_.isPoisoned(position) ? Status::kSkipped : Status::kFail;
    found.whySkipped = "the values are so large that correct code may lose the result on the way";
    return found;
  }

  struct Look {
    Estimate estimate;
    long double defined = 0;
  };

  // The elements of a row share the work, which takes up to a thousand passes over it.
  [[nodiscard]] Look lookAt(const Formula& formula, Index row, Index column, Effort effort) const {
    const auto estimate = [&] { return formula.estimate(row, 1, leniency_, effort); };
    const auto define = [&] { return formula.define(row); };
    if (reference_.rows().length() == 1) return {estimate()[0], define()[0]};
    return {estimates_[{&formula, row, effort}].get(estimate)[column],
            definitions_[{&formula, row}].get(define)[column]};
  }

  [[nodiscard]] Measure measureOf(double error, double actual, const Look& look) const {
    if (error != HUGE_VAL) return {"error in units", error, limit_.value, &limit_};
    if (look.estimate.isBounded)
      return {.name = {}, .error = HUGE_VAL, .reason = "the inputs are finite, and no weights give this result"};
    const double right = roundTo(format_.precision, look.defined);
    if (actual == right) return {.name = {}, .error = 1, .reason = "a zero has the wrong sign"};
    return {.name = {},
            .error = std::abs(actual - right) / ulpOf(format_.precision, right),
            .reason = "only one result is right on these inputs, and this is another"};
  }

  // The weights of a census or a lookup all round one way, and so may users' inputs.
  [[nodiscard]] bool mayErrAlike() const {
    const Family data = partOf<Op>(reference_.anyCase())->data;
    return isGiven_ || data == Family::kCensus || data == Family::kLookup;
  }

  // It presumes independent errors.
  void applyRmsRule(Judgement& judgement) const {
    const auto rms = standard_.thresholds.find("rms");
    if (rms == standard_.thresholds.end() || mayErrAlike() || tally_.judged < kFewestForRms) return;
    const Measure measure{"RMS of the error in units", std::sqrt(tally_.squares / static_cast<double>(tally_.judged)),
                          rms->second.value, &rms->second};
    if (measure.error <= measure.threshold) return;
    measure.failIn(judgement, Status::kFail);
    judgement.shown = tally_.worstPosition;
  }

  // A looser class or threshold allows for either fault. And where a column of v has a single 1, a wide output is one
  // rounded weight.
  void applyRoundingRule(Judgement& judgement) const {
    if (tally_.squares == 0 || !leniency_.isStrict() || isAnyLoosened(standard_.thresholds)) return;
    if (isCutThroughout(reference_, actual_)) {
      judgement.reason = "every element is cut toward zero, though each is within its bound";
    } else if (!mayErrAlike() && holdsOnlyInputValues(reference_, actual_)) {
      judgement.reason =
          "the output has passed through the type of the inputs, though each element is within its bound";
    } else {
      return;
    }
    judgement.status = Status::kFail;
    judgement.shown = tally_.worstPosition;
  }

  const RowReference& reference_;
  const Standard& standard_;
  const Array& actual_;
  const Format& format_;
  bool hasPoison_;
  bool isGiven_;
  Leniency leniency_;
  const Threshold& limit_;
  Tally tally_;
  LazyMap<std::tuple<const Formula*, Index, Effort>, Estimates> estimates_;
  LazyMap<std::pair<const Formula*, Index>, WideRow> definitions_;
};

}  // namespace

std::unique_ptr<PassRule> makeRowRule(const RowReference& reference, const Standard& standard, const Array& actual) {
  return std::make_unique<RowRule>(reference, standard, actual);
}

}  // namespace gpuconform::rows
