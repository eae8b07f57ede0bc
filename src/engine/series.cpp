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

Seconds Series::timeAhead() const {
  Seconds total{0};
  for (const Run& each : ahead_) total += each.time;
  return total;
}

Reply Series::run(const Candidate& candidate, bool isFirst, std::optional<std::uint64_t> likelyHash) {
  if (ahead_.empty()) request(candidate, isFirst, likelyHash ? sequelOf(candidate, isFirst, *likelyHash) : Sequel{});
  Run next = std::move(ahead_.front());
  ahead_.pop_front();
  if (next.lossInCompany) lossInCompany_ = std::move(next.lossInCompany);
  return std::move(next.reply);
}

void Series::request(const Candidate& candidate, bool isFirst, const Sequel& sequel) {
  const std::shared_ptr<const Reference> reference = sharedCase_.reference();
  Instant start = std::chrono::steady_clock::now();
  const RunRole role = isFirst ? RunRole::kFirst : RunRole::kRerun;
  Reply last = candidate.runOn(sharedCase_.anyCase(), reference->operands(), sharedCase_.id(), role, sequel);
  for (const Instant end : last.endsOfEarlierRuns)
    ahead_.push_back({{.hash = sequel.hash}, end - std::exchange(start, end)});
  // While it waits to be judged, the search for the cause of an earlier verdict may run the subject.
  if (!ahead_.empty() && last.hash != sequel.hash && last.output.size() > 0) last.output = last.output.clone();
  ahead_.push_back(
      {std::move(last), std::chrono::steady_clock::now() - start, candidate.subject.worker->takeLossInCompany()});
}

// Only as far as that hash settles each verdict after exactly two runs, so that no reply is left over.
Sequel Series::sequelOf(const Candidate& candidate, bool isFirst, std::uint64_t hash) const {
  constexpr std::size_t kMostRuns = 16;
  const auto isSettled = [&](const Candidate& each) {
    return each.venue == candidate.venue && each.venue != Venue::kOwnProcessForSafety &&
           sharedCase_.judgedOutputs().hasPassed(hash, each.standard);
  };
  const bool runsTwice =
      sharedCase_.storageBytes() <= kLargestBytesAlwaysRerun && candidate.subject.manner.stresses.empty();
  if (!runsTwice || !isSettled(candidate)) return {};
  Sequel sequel{hash};
  if (isFirst) sequel.variants.push_back(candidate.variant);
  for (const Candidate& next : candidates_.subspan(&candidate - candidates_.data() + 1)) {
    if (next.hindrance) continue;
    if (sequel.variants.size() >= kMostRuns || !isSettled(next)) break;
    sequel.variants.insert(sequel.variants.end(), 2, next.variant);
  }
  return sequel;
}

}  // namespace gpuconform
