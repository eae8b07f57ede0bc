#include "gpuconform/verdict/rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpuconform {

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

void examineSuspects(std::vector<bool> isSuspect, const std::function<Examination(Index)>& examine,
                     Judgement& judgement) {
  constexpr Index kTermsAfterAFailure = 200'000;
  Examination worst;
  Index budget = kTermsAfterAFailure;
  for (Index position = 0; position < std::ssize(isSuspect) && budget > 0; ++position) {
    if (!isSuspect[position]) continue;
    const Examination found = examine(position);
    if (found.flushed) judgement.reason = "subnormals are flushed to zero";
    if (worst.status == Status::kFail) budget -= found.cost;
    isSuspect[position] = found.status != Status::kPass;
    if (found.status == Status::kPass) continue;
    // The subject's faults outrank the reference's.
    const bool outranks =
        worst.status == Status::kPass || (found.status == Status::kFail && worst.status != Status::kFail);
    if (outranks || (found.status == worst.status && found.measure.isWorseThan(worst.measure))) {
      worst = found;
      judgement.shown = position;
    }
  }
  if (worst.status == Status::kPass) return;
  worst.measure.failIn(judgement, worst.status);
  judgement.isBad = std::move(isSuspect);
}

double bitsKept(Precision precision, double rmsOverQ) {
  // Rounding both factors to t bits gives an RMS of 0.55 * 2^-t.
  return std::clamp<double>(-std::log2(rmsOverQ / 0.55), 0, formatOf(precision).bits);
}

}  // namespace gpuconform
