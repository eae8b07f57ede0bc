#include "src/diagnosis/diagnosis.h"

#include <algorithm>
#include <array>

#include "src/diagnosis/hypotheses.h"

namespace gpuconform {
namespace {

enum class Applies : std::uint8_t { kToSums, kToDivision, kToAll };

struct Hypothesis {
  std::string_view id;
  Applies applies;
  /// Those of a higher rank explain more loosely, and are tried only if none of a lower rank fits.
  int rank;
  Explanation (*test)(const Evidence&);
};

constexpr std::array<Hypothesis, 24> kHypotheses = {{
    {"race", Applies::kToAll, 0, race},
    {"never_written", Applies::kToAll, 0, neverWritten},
    {"reads_old_output", Applies::kToSums, 0, readsOldOutput},
    {"reads_padding", Applies::kToSums, 0, readsPadding},
    {"sorted_columns_assumed", Applies::kToSums, 0, sortedColumnsAssumed},
    {"alpha_ignored", Applies::kToSums, 1, alphaIgnored},
    {"alpha_twice", Applies::kToSums, 1, alphaAppliedTwice},
    {"beta_ignored", Applies::kToSums, 1, betaIgnored},
    {"beta_twice", Applies::kToSums, 1, betaAppliedTwice},
    {"dropped_transpose", Applies::kToSums, 1, droppedTranspose},
    {"flipped_filter", Applies::kToSums, 1, flippedFilter},
    {"lost_term", Applies::kToSums, 1, lostTerm},
    {"doubled_term", Applies::kToSums, 1, doubledTerm},
    {"flush_to_zero", Applies::kToAll, 1, flushToZero},
    {"inputs_rounded", Applies::kToAll, 1, inputsRounded},
    {"infinity_to_nan", Applies::kToSums, 1, infinityToNan},
    {"wrong_rule", Applies::kToDivision, 1, wrongRule},
    {"sign_of_zero", Applies::kToDivision, 1, signOfZero},
    {"truncation", Applies::kToSums, 2, truncation},
    {"output_rounded", Applies::kToSums, 2, outputRounded},
    {"narrow_accumulator", Applies::kToSums, 2, narrowAccumulator},
    {"reciprocal", Applies::kToDivision, 2, divisionByReciprocal},
    {"fast_math", Applies::kToDivision, 3, fastMath},
    {"zeros", Applies::kToAll, 4, zeros},
}};

}  // namespace

Names hypothesisIds() {
  Names ids;
  for (const Hypothesis& hypothesis : kHypotheses) ids.push_back(hypothesis.id);
  return ids;
}

std::optional<Cause> diagnose(const Trial& failure, const Rerun& rerun, const std::set<std::string>& only) {
  if (!failure.judgement.shown) return std::nullopt;
  const Evidence evidence(failure, rerun);
  const Applies otherKind = evidence.isOfDivision() ? Applies::kToSums : Applies::kToDivision;
  std::vector<Cause> causes;
  int rank = 0;
  for (const Hypothesis& hypothesis : kHypotheses) {
    if (hypothesis.rank > rank && !causes.empty()) break;
    rank = hypothesis.rank;
    const std::string id(hypothesis.id);
    if (hypothesis.applies == otherKind || !(only.empty() || only.contains(id))) continue;
    if (const Explanation text = hypothesis.test(evidence)) causes.push_back({id, *text});
  }
  return causes.size() == 1 ? std::optional(causes[0]) : std::nullopt;
}

}  // namespace gpuconform
