#include "src/oracle/pass_rule.h"

#include <fmt/format.h>

#include <cmath>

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
  if (!reason.empty()) judgement.reason = reason;
  if (status == Status::kReferenceFault) {
    judgement.reason = "the Eigen reference is wrong, not the subject, says higher precision: " + judgement.reason;
  }
}

}  // namespace gpuconform
