#include "src/engine/series.h"

namespace gpuconform {

Series::Series(SharedCase& sharedCase, std::span<const Candidate> candidates)
    : sharedCase_(sharedCase), candidates_(candidates) {}

Reply Series::runFirst(const Candidate& candidate) {
  return run(candidate, true, sharedCase_.judgedOutputs().lastToPass(candidate.standard));
}

Reply Series::runAgain(const Candidate& candidate, std::uint64_t hashOfFirst) {
  return run(candidate, false, hashOfFirst);
}

Reply Series::run(const Candidate& candidate, bool isFirst, std::optional<std::uint64_t> likelyHash) {
  if (!madeAhead_) {
    const Sequel sequel = likelyHash ? sequelOf(candidate, isFirst, *likelyHash) : Sequel{};
    madeAhead_ =
        candidate.runOn(sharedCase_.anyCase(), sharedCase_.reference()->operands(), sharedCase_.id(), isFirst, sequel);
    hashAhead_ = sequel.hash;
  }
  if (madeAhead_->earlierRuns == 0) return *std::exchange(madeAhead_, std::nullopt);
  --madeAhead_->earlierRuns;
  return {.hash = hashAhead_};
}

// Only as far as that hash settles each verdict after exactly two runs, so that no reply is left over.
Sequel Series::sequelOf(const Candidate& candidate, bool isFirst, std::uint64_t hash) const {
  constexpr std::size_t kMostRuns = 16;
  const auto isSettled = [&](const Candidate& each) {
    return !each.isRisky && sharedCase_.judgedOutputs().hasPassed(hash, each.standard);
  };
  const bool runsTwice =
      sharedCase_.storageBytes() <= kLargestBytesAlwaysRerun && candidate.subject.manner.stresses.empty();
  if (!runsTwice || !isSettled(candidate)) return {};
  Sequel sequel{hash, std::vector(isFirst ? 1 : 0, candidate.variant)};
  for (const Candidate& next : candidates_.subspan(&candidate - candidates_.data() + 1)) {
    if (next.hindrance) continue;
    if (sequel.variants.size() >= kMostRuns || !isSettled(next)) break;
    sequel.variants.insert(sequel.variants.end(), 2, next.variant);
  }
  return sequel;
}

}  // namespace gpuconform
