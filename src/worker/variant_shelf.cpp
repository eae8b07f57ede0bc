#include "src/worker/variant_shelf.h"

#include <algorithm>
#include <set>

#include "gpuconform/ops/input_error.h"
#include "src/support/hash.h"
#include "src/support/text.h"

namespace gpuconform {

const VariantShelf::Runnables& VariantShelf::listed() {
  if (listed_) return *listed_;
  Runnables runnables = entry_.list(case_);
  // The tuner answers for such names, since making the list can take long, or crash.
  for (const Subjects::Runnable& each : runnables) {
    expect(!entry_.tune || VariantName::parse(each.name).options.empty(),
           "the subject has options, so only they may name a variant " + quote(each.name) + "; list it without ':'");
  }
  return listed_.emplace(std::move(runnables));
}

std::optional<Subjects::Runnable> VariantShelf::tuned(Options options) {
  if (!tuner_) tuner_ = entry_.tune(case_);
  std::optional<Subjects::Runnable> runnable = tuner_(options);
  if (runnable) runnable->name = options.name();
  return runnable;
}

VariantShelf::Runnables VariantShelf::drawn(std::uint64_t draw) {
  constexpr std::size_t kMostVariants = 100;
  constexpr int kMostInVain = 100;  // in a row, which show that the case has few
  if (!entry_.tune) return listed();
  Runnables found;
  std::set<std::string> names;
  for (int attempt = 0, inVain = 0; found.size() < kMostVariants && inVain < kMostInVain; ++attempt) {
    const auto runnable = tuned(Options(hashOf(draw, attempt)));
    const bool isNew = runnable && names.insert(runnable->name).second;
    inVain = isNew ? 0 : inVain + 1;
    if (isNew) found.push_back(tuned_.insert_or_assign(runnable->name, *runnable).first->second);
  }
  return found;
}

const Subjects::Runnable& VariantShelf::named(const std::string& name) {
  if (const auto known = tuned_.find(name); known != tuned_.end()) return known->second;
  const VariantName parsed = VariantName::parse(name);
  if (parsed.options.empty() || !entry_.tune) {
    if (const auto found = std::ranges::find(listed(), name, &Subjects::Runnable::name); found != listed().end())
      return *found;
  }
  const auto runnable = entry_.tune ? tuned(Options(parsed)) : std::nullopt;
  if (!runnable) throw Unsupported("the variant " + quote(name) + " is not on offer for this case");
  return tuned_[runnable->name] = *runnable;
}

}  // namespace gpuconform
