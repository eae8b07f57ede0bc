#pragma once

#include <optional>
#include <span>

#include "src/engine/candidate.h"
#include "src/engine/shared_case.h"

namespace gpuconform {

/// The two runs of each of a subject's variants on one case. Most give bits that have passed already, and a worker need
/// not wait for a verdict on those. So a request names the next runs too, and the worker makes them until one differs.
class Series {
 public:
  /// `candidates` are in the order in which they will run, and must outlive this.
  Series(SharedCase& sharedCase, std::span<const Candidate> candidates);

  /// `candidate` is an element of those. A reply has no output if its hash has passed under the candidate's standard.
  Reply runFirst(const Candidate& candidate);
  Reply runAgain(const Candidate& candidate, std::uint64_t hashOfFirst);

  [[nodiscard]] bool isAhead() const { return madeAhead_.has_value(); }

 private:
  Reply run(const Candidate& candidate, bool isFirst, std::optional<std::uint64_t> likelyHash);
  [[nodiscard]] Sequel sequelOf(const Candidate& candidate, bool isFirst, std::uint64_t hash) const;

  SharedCase& sharedCase_;
  std::span<const Candidate> candidates_;
  std::optional<Reply> madeAhead_;  // its earlierRuns counts those that are still to be handed out
  std::uint64_t hashAhead_ = 0;
};

}  // namespace gpuconform
