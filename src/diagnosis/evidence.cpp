#include "src/diagnosis/evidence.h"

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "src/oracle/sum/sum_bounds.h"

namespace gpuconform {
namespace {

Indices sampleOfBad(const Judgement& judgement, Index wanted) {
  // A failure of an RMS blames all elements alike.
  if (judgement.isBad.empty()) return spreadPositions(judgement.values.size(), wanted);
  Indices positions = spreadPositions(judgement.isBad.size(), wanted);
  for (Index& position : positions) position = judgement.isBad.withRank(position);
  return positions;
}

std::optional<Case> witnessCaseOf(Case anyCase) {
  const std::string original = caseText(anyCase);
  const Operands operands = operandsOf(anyCase);
  if (std::ranges::any_of(operands, [](const Operand& each) { return each.sparsity && !each.source.empty(); })) {
    return std::nullopt;
  }
  if (auto* division = partOf<DivisionOp>(anyCase)) {
    division->data = Family::kNearMultiple;
    division->count = std::max<Index>(division->count, 1024);
    if (division->scalar != Scalar::kLeft) division->x.clear();
    if (division->scalar != Scalar::kRight) division->y.clear();
  } else {
    for (const Field& field : fieldsOf(anyCase)) {
      if (auto* source = field.as<std::string>()) source->clear();
    }
    applySettings(anyCase, "data=signed bits=0");
  }
  return caseText(anyCase) == original ? std::nullopt : std::optional(anyCase);
}

bool isPass(const std::optional<Trial>& trial) { return trial && trial->judgement.status == Status::kPass; }

}  // namespace

Evidence::Evidence(const Trial& failure, const Rerun& rerun) : failure_(failure), rerun_(rerun) {
  const Index wanted = isOfDivision() ? 128 : std::clamp<Index>(20'000 / (sumLengthOf(anyCase()) + 1), 4, 32);
  const Indices bad = sampleOfBad(failure.judgement, wanted);
  if (const auto witnessCase = witnessCaseOf(anyCase())) witness_ = this->rerun(*witnessCase);
  if (witness_ && witness_->judgement.values.size() == 0) witness_.reset();

  const auto observeTrial = [&](const Trial& trial, const Indices& badPositions) {
    for (const Index position : badPositions) observe(trial, position, true);
    for (const Index position : spreadPositions(trial.judgement.values.size(), wanted)) {
      if (!std::ranges::binary_search(badPositions, position)) observe(trial, position, false);
    }
  };
  if (witness_ && isOfDivision()) {
    observeTrial(*witness_, witness_->judgement.shown ? sampleOfBad(witness_->judgement, wanted) : Indices{});
  } else if (witness_) {
    observeTrial(*witness_, bad);
  }
  observeTrial(failure, bad);
}

void Evidence::observe(const Trial& trial, Index position, bool isBad) {
  const Reference& reference = *trial.reference;
  if (reference.expected().isPoisoned(position) || trial.judgement.values.isPoisoned(position)) {
    if (!trial.judgement.isBad[position]) return;  // outside a triangle
  }
  Sum sum = isOfDivision() ? Sum{{reference.operandsAt(position)}} : reference.sumAt(position);
  if (sum.mayBeNan) return;
  const long double right = isOfDivision() ? reference.expected()[position] : exactValue(sum);
  observations_.push_back({&trial, position, isBad, std::move(sum), right, trial.judgement.values[position]});
}

std::optional<Trial> Evidence::rerunWith(std::string_view settings) const {
  Case other = anyCase();
  applySettings(other, settings);
  return rerun(other);
}

bool Evidence::passes(const Case& other) const { return isPass(rerun(other)); }

bool Evidence::passesWith(std::string_view settings) const { return isPass(rerunWith(settings)); }

long double Evidence::roundingOf(const Sum& sum, long double value) const {
  if (isOrderFree(sum, precision())) return 0;
  // Wide enough for sums that truncate, as those of tensor cores do.
  const Format format = formatOf(precision());
  const Magnitudes magnitudes = magnitudesOf(sum);
  const auto n = static_cast<long double>(magnitudes.nonzero + kExtraRoundings);
  return format.roundoff * (2 * std::sqrt(n) + n / 4) * (std::abs(value) + 2 * magnitudes.euclidean) +
         n * format.smallestSubnormal;
}

std::optional<double> Evidence::fit(const SumModel& model, Reach reach, Index candidates) const {
  constexpr double kBitsBeyondChance = 14;
  double gain = 0;
  double changed = 0;
  for (const Observation& seen : observations_) {
    if (reach == Reach::kBadElements && !seen.isBad) continue;
    const Sum sum = model(seen);
    const long double predicted = exactValue(sum);
    if (!std::isfinite(predicted) || !std::isfinite(seen.actual)) {
      if (!sameValue<long double>(predicted, seen.actual)) return std::nullopt;
      continue;
    }
    const long double ulp = ulpOf(precision(), seen.actual);
    const long double miss = std::abs(seen.actual - predicted);
    if (miss > ulp * 0.501L && miss > roundingOf(sum, predicted)) return std::nullopt;
    if (predicted == seen.right) continue;
    const long double error = std::isfinite(seen.right) ? std::abs(seen.actual - seen.right) : ulp * 1024;
    gain += static_cast<double>(std::log2(std::max(error, ulp / 4) / std::max(miss, ulp / 4)));
    changed += 1;
  }
  return gain >= kBitsBeyondChance + changed + std::log2(candidates) ? std::optional(gain) : std::nullopt;
}

bool Evidence::fitsAll(const std::function<bool(const Observation&, double x, double y)>& couldGive) const {
  return std::ranges::all_of(observations_, [&](const Observation& seen) {
    return couldGive(seen, seen.sum.terms[0].left, seen.sum.terms[0].right);
  });
}

}  // namespace gpuconform
