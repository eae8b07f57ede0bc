#include "src/oracle/sum/stepping.h"

#include <algorithm>

#include "src/support/blocks.h"

namespace gpuconform {

// A user's zeros may lie together, as in a padded batch, and fill steps that cut nothing.
Stepping::Stepping(const Case& anyCase, const TensorCore& core) : areZerosScattered_(!hasSources(anyCase)) {
  // A convolution may fill up the channels of each tap with zeros.
  const auto stepThroughTaps = [&](const Convolution& op, Index channels) {
    const auto stepsPerTap = static_cast<double>(partsOf(channels, core.termsAtOnce));
    stepsPerTerm_ = stepsPerTap / static_cast<double>(std::max<Index>(channels, 1));
    mostSteps_ = stepsPerTap * static_cast<double>(op.taps());
  };
  if (const auto* forward = std::get_if<ConvForward>(&anyCase)) {
    stepThroughTaps(*forward, forward->c / forward->groups);
  } else if (const auto* backward = std::get_if<ConvBackwardData>(&anyCase)) {
    stepThroughTaps(*backward, backward->k / backward->groups);
  } else {
    stepsPerTerm_ = 1 / static_cast<double>(core.termsAtOnce);
    mostSteps_ = stepsPerTerm_ * static_cast<double>(sumLengthOf(anyCase));
  }
}

double Stepping::cutsOf(double n) const { return areZerosScattered_ ? std::min(n, mostSteps_) : n * stepsPerTerm_; }

Index Stepping::termsInEachStep(Index terms) const {
  return std::max<Index>(static_cast<Index>(static_cast<double>(terms) / std::max(mostSteps_, 1.0)), 1);
}

}  // namespace gpuconform
