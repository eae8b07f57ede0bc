#include "src/engine/hunt/hunter.h"

#include <algorithm>

#include "src/engine/hunt/neighbours.h"
#include "src/inputs/memory_need.h"

namespace gpuconform {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostLeads = 512;
constexpr Index kFailuresToFollow = 4;
constexpr double kLargestBytes = 0x1p26;

// So that each size takes a like share of the time. On a GPU, a small case costs what its calls cost.
CaseSize drawnCaseSize(bool isOnGpu, Dice& dice) {
  const std::array<double, 3> chancesOfLarger = isOnGpu ? std::array{0.8, 0.25, 0.08} : std::array{0.15, 0.06, 0.05};
  std::size_t size = 0;
  while (size < chancesOfLarger.size() && dice.chance(chancesOfLarger.at(size))) ++size;
  return static_cast<CaseSize>(size);
}

// One case must not take the time of hundreds.
std::size_t mostVariantsOn(const SharedCase& sharedCase) {
  return static_cast<std::size_t>(std::max(0x1p25 / (sharedCase.storageBytes() + 1), 8.0));
}

}  // namespace

Hunter::Hunter(Hunt& hunt, const std::vector<Subject>& subjects, std::optional<int> device)
    : hunt_(hunt), device_(device), dice_(hashOf(hunt.seed, device.value_or(0))) {
  std::map<std::pair<std::string, Precision>, std::vector<Subject>> groups;
  for (const Subject& subject : subjects) groups[{subject.info.op, subject.info.precision}].push_back(subject);
  for (auto& [key, group] : groups) quarries_.push_back({std::move(group), hunt.terrainOf(key.first, key.second)});
}

bool Hunter::isOver() const { return hunt_.isStopping || Clock::now() >= hunt_.deadline; }

void Hunter::run() {
  // A subject whose needs no case can meet must not keep the hunt from ending.
  for (Index round = 0; !isOver() && std::max(cases_, round / 100) < hunt_.mostCases; ++round) {
    explore(quarries_[round % quarries_.size()]);
    if (leads_.empty()) continue;
    const Lead lead = std::move(leads_.front());
    leads_.pop_front();
    follow(lead);
  }
}

// Of a few cases that the subject takes, the one with the most new pairs of features.
std::optional<Case> Hunter::newestOf(Quarry& quarry, const Subject& subject,
                                     const std::function<Case(CaseSize)>& draw) {
  constexpr int kCandidates = 4;
  constexpr int kMostDraws = 24;
  if (cases_ >= hunt_.mostCases || isOver()) return std::nullopt;
  const CaseSize size = drawnCaseSize(subject.worker->usesGpu(), dice_);
  std::optional<Case> newest;
  int mostPairs = -1;
  for (int draws = 0, candidates = 0; draws < kMostDraws && candidates < kCandidates; ++draws) {
    std::optional<Case> drawn = draw(size);
    if (!isValid(*drawn) || !quarry.terrain.isWithin(*drawn, size)) continue;
    if (whyNotMet(subject.info.traits.needs, *drawn)) drawn = fitted(*drawn, subject.info.traits.needs);
    if (!drawn || !subject.takes(*drawn) || storageBytes(*drawn) > kLargestBytes) continue;
    ++candidates;
    if (const int pairs = quarry.novelty.newPairsIn(*drawn); pairs > mostPairs)
      std::tie(newest, mostPairs) = std::pair(drawn, pairs);
  }
  if (!newest) return std::nullopt;
  quarry.novelty.add(*newest);
  ++cases_;
  const std::scoped_lock lock(hunt_.mutex);
  ++hunt_.cases;
  return newest;
}

// A fresh case, on every subject that takes it and on many variants of each: they share one reference.
void Hunter::explore(Quarry& quarry) {
  const std::optional<Case> anyCase =
      newestOf(quarry, dice_.oneOf(quarry.subjects), [&](CaseSize size) { return quarry.terrain.draw(size, dice_); });
  if (!anyCase) return;
  origin_ = cases_;
  SharedCase sharedCase(*anyCase, hunt_.seed, 1);
  for (Subject& subject : quarry.subjects) {
    if (!subject.takes(*anyCase) || whyNotMet(subject.info.traits.needs, *anyCase)) continue;
    tryVariants(quarry, subject, sharedCase, subject.info.hasOptions ? Manner{.draw = dice_.bits() >> 32} : Manner{});
  }
}

// One variant on cases that differ little, one after the other: as a plan or a buffer that is kept by mistake needs it.
void Hunter::follow(const Lead& lead) {
  const Case& start = lead.attempt.anyCase;
  origin_ = lead.attempt.origin;
  if (lead.neighbours > kNeighboursOfLead && lead.subject->info.hasOptions) {
    SharedCase sharedCase(start, hunt_.seed, 1);
    tryVariants(*lead.quarry, *lead.subject, sharedCase,
                {.draw = dice_.bits() >> 32, .stresses = lead.attempt.stresses});
  }
  for (int step = 0; step < lead.neighbours; ++step) {
    const bool changesSizes = step < lead.neighbours / 2;  // the others keep the sizes of the case before
    const std::optional<Case> anyCase = newestOf(*lead.quarry, *lead.subject, [&](CaseSize) {
      return changesSizes ? nearTiles(start, lead.tiles, dice_) : withAnotherValue(start, dice_);
    });
    if (!anyCase) continue;
    SharedCase sharedCase(*anyCase, hunt_.seed, 1);
    tryVariants(*lead.quarry, *lead.subject, sharedCase,
                {.variant = lead.attempt.variant, .stresses = dice_.chance(0.5) ? lead.attempt.stresses : Stresses{}});
  }
}

void Hunter::tryVariants(Quarry& quarry, Subject& subject, SharedCase& sharedCase, const Manner& manner) {
  if (isOver()) return;
  subject.manner = manner;
  Listing listing = hunt_.engine.list(subject, sharedCase);
  // That a neighbour does not suit a variant says nothing of the subject.
  if (listing.refusal && (manner.variant.empty() || wasChecked(listing.refusal->status)))
    take(quarry, subject, {sharedCase.anyCase(), manner.variant, manner.stresses, origin_}, *listing.refusal);
  std::vector<VariantInfo>& variants = listing.variants;
  while (variants.size() > mostVariantsOn(sharedCase))
    variants.erase(variants.begin() + static_cast<Index>(dice_.below(variants.size())));
  for (const VariantInfo& variant : variants) {
    if (isOver()) return;
    const Stresses possible = subject.worker->stressesFor(variant.traits);
    const Stresses kept = manner.stresses.without(manner.stresses.without(possible));
    tryVariant(quarry, subject, sharedCase, variant,
               {sharedCase.anyCase(), variant.name, kept.empty() ? drawStresses(possible) : kept, origin_});
  }
  hunt_.engine.remember(subject, sharedCase);
}

// Each makes a run several times slower.
Stresses Hunter::drawStresses(Stresses possible) {
  Stresses stresses;
  if (!dice_.chance(0.1)) return stresses;
  for (const Stress stress : possible.values())
    stresses.set(stress, dice_.chance(stress == Stress::kLoad ? 0.05 : 0.25));
  return stresses;
}

// A crash costs the start of a worker, a hang the timeout, and the search for a cause many runs. So known crashes are
// left out, those that were found come ever more seldom, and so does the search where a finding foretells a failure.
void Hunter::tryVariant(Quarry& quarry, Subject& subject, SharedCase& sharedCase, const VariantInfo& variant,
                        const Attempt& attempt) {
  std::unique_lock lock(hunt_.mutex);
  const auto [losses, failures] = hunt_.findings.failuresLike(subject.info, attempt);
  lock.unlock();
  subject.manner = {.variant = variant.name,
                    .stresses = attempt.stresses,
                    .isWatched = dice_.chance(quarry.novelty.shareToTrace()),
                    .explainsFailures = dice_.chance(4 / (4 + failures))};
  if (!dice_.chance(2 / (2 + losses * losses))) return;
  if (const KnownFault* fault = hunt_.engine.ledger().warningOf(subject, attempt.anyCase, variant.name)) {
    lock.lock();
    ++hunt_.leftOut[fault];
    return;
  }
  take(quarry, subject, attempt, hunt_.engine.test(subject, sharedCase, variant));
}

void Hunter::take(Quarry& quarry, Subject& subject, const Attempt& attempt, Verdict verdict) {
  verdict.device = device_;
  {
    const std::scoped_lock lock(hunt_.mutex);
    hunt_.runs += subject.worker->runs() - std::exchange(runsCounted_[subject.worker], subject.worker->runs());
    if (verdict.status == Status::kPass) hunt_.findings.addPass(subject.info, attempt);
    hunt_.onVerdict(verdict);
  }
  if (!wasChecked(verdict.status)) return;
  const bool isNew = quarry.novelty.add(subject.info.name, attempt.variant, verdict.trace);
  const bool isFreshFailure =
      failsTheRun(verdict.status) &&
      report(quarry, subject, {attempt, verdict, subject.manner.explainsFailures}) <= kFailuresToFollow;
  const bool lacksLeads = leads_.empty() && dice_.chance(0.08);
  if (verdict.status == Status::kKnownFault || !(isNew || isFreshFailure || lacksLeads)) return;
  // Those of findings come first. If there are too many others, the hunt meets new kernels fast enough anyway.
  if (leads_.size() < kMostLeads)
    leads_.push_back({&quarry, &subject, attempt, tilesOf(attempt.variant, verdict.trace)});
}

// Returns how many failures its finding has.
Index Hunter::report(Quarry& quarry, Subject& subject, const Failure& failure) {
  using namespace std::chrono_literals;
  std::unique_lock lock(hunt_.mutex);
  const Finding* finding = hunt_.findings.join(failure);
  if (finding == nullptr) {
    hunt_.unreduced[this] = failure;
    hunt_.onUnreduced();
    lock.unlock();
    const Clock::duration patience = std::clamp<Clock::duration>((hunt_.deadline - Clock::now()) / 8, 5s, 30s);
    Failure smallest = smallestLike(failure, hunt_.engine, subject, Clock::now() + patience);
    smallest.verdict.device = device_;
    lock.lock();
    hunt_.unreduced.erase(this);
    finding = &hunt_.findings.add(failure, std::move(smallest), platformOf(*subject.worker));
    // They tell what its failures need.
    const int neighbours = failure.verdict.status == Status::kFail ? 150 : 12;
    if (const Attempt& least = finding->smallest.attempt; finding->count == 1)
      leads_.push_front({&quarry, &subject, least, tilesOf(least.variant, {}), neighbours});
  }
  hunt_.onFailure(*finding, failure.verdict);
  return finding->count;
}

}  // namespace gpuconform
