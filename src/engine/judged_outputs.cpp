#include "src/engine/judged_outputs.h"

#include <algorithm>

namespace gpuconform {

std::optional<Trial> JudgedOutputs::find(std::uint64_t hash, const Standard& standard) const {
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.hash == hash && entry.standard == standard) return entry.trial;
  }
  return std::nullopt;
}

bool JudgedOutputs::hasPassed(std::uint64_t hash, const Standard& standard) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.hash == hash && entry.isPass() && entry.standard == standard; });
}

std::optional<std::uint64_t> JudgedOutputs::lastToPass(const Standard& standard) const {
  const std::scoped_lock lock(mutex_);
  const auto last = std::find_if(entries_.rbegin(), entries_.rend(),
                                 [&](const Entry& entry) { return entry.isPass() && entry.standard == standard; });
  return last == entries_.rend() ? std::nullopt : std::optional(last->hash);
}

void JudgedOutputs::add(std::uint64_t hash, const Standard& standard, Trial trial) {
  constexpr Index kMostWithValues = 16;
  constexpr Index kMostValues = Index{1} << 22;  // of a failure, which holds a copy of them
  if (trial.judgement.status == Status::kPass) trial.judgement.values = {};
  if (trial.judgement.values.size() > kMostValues) return;
  const std::scoped_lock lock(mutex_);
  const auto hasValues = std::not_fn(&Entry::isPass);
  if (std::ranges::count_if(entries_, hasValues) == kMostWithValues)
    entries_.erase(std::ranges::find_if(entries_, hasValues));
  entries_.push_back({hash, standard, std::move(trial)});
}

}  // namespace gpuconform
