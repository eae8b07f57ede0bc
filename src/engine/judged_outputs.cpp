#include "src/engine/judged_outputs.h"

namespace gpuconform {

std::optional<Trial> JudgedOutputs::find(std::uint64_t hash, const Standard& standard) const {
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.hash == hash && entry.standard == standard) return entry.trial;
  }
  return std::nullopt;
}

void JudgedOutputs::add(std::uint64_t hash, const Standard& standard, Trial trial) {
  constexpr std::size_t kMostEntries = 16;
  constexpr Index kMostValues = Index{1} << 22;  // of a failure, which holds a copy of them
  if (trial.judgement.status == Status::kPass) trial.judgement.values = {};
  if (trial.judgement.values.size() > kMostValues) return;
  const std::scoped_lock lock(mutex_);
  if (entries_.size() == kMostEntries) entries_.pop_front();
  entries_.push_back({hash, standard, std::move(trial)});
}

}  // namespace gpuconform
