#include "src/oracle/examination.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "src/support/parallel.h"

namespace gpuconform {
namespace {

// The subject's faults outrank the reference's.
std::ptrdiff_t gravityOf(Status status) {
  constexpr std::array kRising = {Status::kPass, Status::kSkipped, Status::kReferenceFault, Status::kFail};
  return std::ranges::find(kRising, status) - kRising.begin();
}

}  // namespace

bool Measure::isWorseThan(const Measure& other) const {
  const auto excess = [](const Measure& measure) {
    if (std::isnan(measure.error)) return std::pair(HUGE_VAL, HUGE_VAL);
    return std::pair(measure.error == 0 ? 0 : measure.error / measure.threshold, measure.error);
  };
  return excess(*this) > excess(other);
}

void Measure::recordIn(Judgement& judgement) const {
  judgement.error = error;
  judgement.threshold = threshold;
}

void Measure::failIn(Judgement& judgement, Status status) const {
  recordIn(judgement);
  judgement.status = status;
  judgement.reason =
      setting == nullptr
          ? fmt::format("{} {:.1e} where the inputs allow none: their sum is exact in any order", name, error)
          : fmt::format("{} {:.1e} is more than threshold {:.1e} ({})", name, error, threshold, setting->origin);
  if (!std::isfinite(error)) judgement.reason = "a NaN or an infinity is wrong or missing";
  if (status == Status::kReferenceFault) {
    judgement.reason = "the Eigen reference is wrong, not the subject, says higher precision: " + judgement.reason;
  }
}

double examineSuspects(PositionSet suspects, std::optional<Index> likeliest, Index sumLength,
                       const std::function<Examination(Index)>& examine, Judgement& judgement) {
  constexpr Index kTermsAfterAFailure = 200'000;
  constexpr Index kLargestBatch = Index{1} << 16;
  Examination worst;
  Index budget = kTermsAfterAFailure;
  double largestAllowance = 0;
  const auto record = [&](Index position, const Examination& found) {
    if (found.flushed) judgement.reason = "subnormals are flushed to zero";
    if (worst.status == Status::kFail || worst.status == Status::kSkipped) budget -= found.cost;
    largestAllowance = std::max(largestAllowance, found.allowance);
    if (found.status == Status::kPass || found.status == Status::kSkipped) suspects.erase(position);
    if (found.status == Status::kPass) return;
    if (gravityOf(found.status) > gravityOf(worst.status) ||
        (found.status == worst.status && found.measure.isWorseThan(worst.measure))) {
      worst = found;
      judgement.shown = position;
    }
  };
  if (likeliest && suspects[*likeliest]) record(*likeliest, examine(*likeliest));
  // The batches grow, so that little is examined beyond the budget. They are recorded in order.
  for (Indices batch = suspects.from(0, 2); !batch.empty() && budget > 0;) {
    const Index count = std::ssize(batch);
    std::vector<Examination> found(count);
    const auto examineBlock = [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) found[i] = examine(batch[i]);
    };
    forEachBlock(count, examineBlock, sumsAtOnce(sumLength, count));
    for (Index i = 0; i < count && budget > 0; ++i) record(batch[i], found[i]);
    batch = suspects.from(batch.back() + 1, std::min((worst.status == Status::kPass ? 8 : 2) * count, kLargestBatch));
  }
  if (worst.status == Status::kSkipped) {
    judgement.status = Status::kSkipped;
    judgement.reason = worst.whySkipped;
  } else if (worst.status != Status::kPass) {
    worst.measure.failIn(judgement, worst.status);
    judgement.isBad = std::move(suspects);
  }
  return largestAllowance;
}

double blindSpotOf(const Reference& reference, double largestAllowance) {
  const bool isAbsolute = largestAllowance == 0 || reference.resultSize().rms == 0;
  return isAbsolute ? largestAllowance : largestAllowance / reference.resultSize().rms;
}

double bitsKept(Precision precision, double rmsOverQ) {
  // Rounding both factors to t bits gives an RMS of 0.55 * 2^-t.
  return std::clamp<double>(-std::log2(rmsOverQ / 0.55), 0, formatOf(precision).bits);
}

}  // namespace gpuconform
