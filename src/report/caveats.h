#pragma once

#include <set>
#include <string>
#include <vector>

#include "gpuconform/ops/layout.h"
#include "gpuconform/ops/traits.h"
#include "src/verdict/rare_fault.h"

namespace gpuconform {

/// How a run checked less than it seems to, as far as its verdicts do not tell.
struct Caveats {
  Index casesWithoutSubject = 0;         ///< of the user's own
  std::set<std::string> gaps;            ///< why it cannot pass; each is a sentence
  std::set<std::string> looseningFiles;  ///< of tolerances and known faults
  std::vector<RareFault> rareFaults;     ///< of a shard
};

/// What a subject declares that loosens the rule: "class tf32", "flush_to_zero".
std::vector<std::string> looseningsIn(const Traits& traits);

/// What a case asks of a subject. Any subject gets an empty output right, and needs no product where k or alpha is 0.
enum class Work : std::uint8_t { kEmptyOutput, kNoTerms, kFull };
Work workOf(const std::string& caseText);

}  // namespace gpuconform
