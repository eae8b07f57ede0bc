#pragma once

#include <span>

#include "src/oracle/oracle.h"
#include "src/oracle/rows/hypotheses/seen_rows.h"

namespace gpuconform::rows {

// By rising rank.
std::span<const Hypothesis> hypothesesOf(const Reduce& op);
std::span<const Hypothesis> hypothesesOf(const Scan& op);
std::span<const Hypothesis> hypothesesOf(const Softmax& op);
std::span<const Hypothesis> hypothesesOf(const NormOp& op);
std::span<const Hypothesis> hypothesesOf(const Attention& op);
std::span<const Hypothesis> hypothesesOf(const Unary& op);

// Those that several of them share.
Explanation readsPadding(const Evidence& evidence);
Explanation outputIsCut(const Evidence& evidence);
std::string describeCut(Precision output);
Explanation narrowSteps(const Evidence& evidence);
Explanation narrowAccumulator(const Evidence& evidence);

template <class Op>
const Op& opOf(const SeenRow& seen) {
  return *partOf<Op>(seen.reference.anyCase());
}

}  // namespace gpuconform::rows
