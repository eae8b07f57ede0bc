#include "witness.h"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "checkers.h"
#include "fixtures/random_cases.h"
#include "gpuconform/ops/case_text.h"
#include "src/engine/hunt/neighbours.h"
#include "src/oracle/oracle.h"

namespace gpuconform::mutation {
namespace {

using Random = std::mt19937_64;

double normal(Random& random) { return std::normal_distribution()(random); }
double uniform(Random& random, double low, double high) { return std::uniform_real_distribution(low, high)(random); }

struct Distribution {
  const char* name;
  double (*draw)(Random&);
};

// Half of the trials have one of these, and the others the family that their case names.
constexpr std::array<Distribution, 11> kDistributions = {
    {{"normal", normal},
     {"positive", [](Random& random) { return uniform(random, 0, 1); }},
     {"negative", [](Random& random) { return -uniform(random, 0, 30); }},
     {"small integers", [](Random& random) { return std::round(uniform(random, -4, 4)); }},
     {"integers", [](Random& random) { return std::round(uniform(random, -200, 200)); }},
     {"mostly zeros", [](Random& random) { return random() % 16 == 0 ? normal(random) : 0; }},
     {"large", [](Random& random) { return 300 * normal(random); }},
     {"small", [](Random& random) { return 1e-4 * normal(random); }},
     {"far above zero", [](Random& random) { return 200 + 4 * normal(random); }},
     {"far below zero", [](Random& random) { return -30'000 + 400 * normal(random); }},
     {"outliers", [](Random& random) { return normal(random) * (random() % 64 == 0 ? 100 : 1); }}}};

// Where counts of blocks and narrow indices go wrong. The other sizes stay tiny, unless the long one takes them along.
Case withOneLongSize(Case anyCase, Dice& dice) {
  constexpr std::array<Index, 10> kLengths = {256, 512, 768, 1024, 1280, 2048, 3072, 8192, 32'800, 65'600};
  const Index length = dice.oneOf(kLengths) + static_cast<Index>(dice.below(3)) - 1;
  const Fields fields = fieldsOf(anyCase);
  const Names keys = sizeKeysOf(anyCase);
  for (const std::string_view key : keys) *findField(fields, key).as<Index>() = 1 + static_cast<Index>(dice.below(3));
  *findField(fields, dice.oneOf(keys)).as<Index>() = length;
  if (auto* op = partOf<Convolution>(anyCase); op != nullptr && op->groups > 1) op->k = op->groups = op->c;
  return anyCase;
}

Indices placesOf(const Layout& layout) {
  const Array numbering(Precision::kFloat, layout.withoutGaps(), nullptr);
  Indices places(layout.count());
  for (Index number = 0; number < layout.count(); ++number)
    places[number] = layout.positionOf(numbering.coordinatesOf(number));
  return places;
}

// With the same values, in double.
Array exactResultOf(Case anyCase, std::vector<Array> operands) {
  for (Array& operand : operands) operand = converted(operand, Precision::kDouble);
  Op& op = *partOf<Op>(anyCase);
  op.precision = Precision::kDouble;
  op.data = Family::kSigned;
  for (const Field& field : fieldsOf(anyCase)) {
    if (double* real = field.as<double>()) *real = static_cast<float>(field.real());
  }
  return makeReference(anyCase, std::move(operands))->expected();
}

// A row of a softmax without a finite value, and a query that sees no key, have no right result.
bool hasRightValue(const Case& anyCase, double exact) {
  if (partOf<RowOp>(anyCase) == nullptr) return true;
  return !std::isnan(exact) && (exact != 0 || opNameOf(anyCase) != Attention::kName);
}

}  // namespace

WitnessSearch::WitnessSearch(const Target& target, int shapes) : original_(target.bind(nullptr)) {
  const Terrain terrain = terrainOf(target.op, target.type);
  const Indices tiles = {4, 8, 16, 32, 48, 64, 128, 256, 1024};
  Dice dice(hashOf(0, target.name));
  // The cheap ones first, since most mutants end there.
  while (std::ssize(trials_) < shapes) {
    const double done = static_cast<double>(trials_.size()) / shapes;
    const bool isLong = done >= 0.88;
    const CaseSize size =
        done < 0.78 || isLong ? CaseSize::kTiny : (done < 0.875 ? CaseSize::kSmall : CaseSize::kMedium);
    Case anyCase = terrain.draw(size, dice);
    if (dice.chance(0.5)) anyCase = nearTiles(anyCase, tiles, dice);
    while (dice.chance(0.6)) anyCase = withAnotherValue(anyCase, dice);
    partOf<Op>(anyCase)->fence = Fence::kNone;
    if (isLong) anyCase = withOneLongSize(anyCase, dice);
    if (!isValid(anyCase) || !target.takes(anyCase)) continue;
    if (isLong ? workOf(anyCase) <= 5e6 : terrain.isWithin(anyCase, size)) add(anyCase, dice.bits());
  }
}

void WitnessSearch::add(const Case& anyCase, std::uint64_t seed) {
  constexpr Index kFewestElements = 64;
  const Operands specifications = operandsOf(anyCase);
  const Indices places = placesOf(specifications.back().layout);
  if (places.empty()) return;
  Random random(seed);
  const Distribution* own = random() % 2 == 0 ? &kDistributions.at(random() % kDistributions.size()) : nullptr;
  const bool hasOutlier = own != nullptr && random() % 4 == 0;
  Trial trial{anyCase, std::string(own != nullptr ? own->name : "its family") + (hasOutlier ? ", the last 1000" : "")};
  for (Index elements = 0; elements < kFewestElements;
       elements += std::max(std::ssize(places), Index{sumLengthOf(anyCase) > 4096 ? 16 : 4})) {
    Input& input = trial.inputs.emplace_back(Input{makeInputs(anyCase, random()), {}, {}});
    for (std::size_t i = 0; own != nullptr && i < specifications.size(); ++i) {
      const Array& array = input.operands[i];
      for (const Index place : specifications[i].isRead() ? placesOf(array.layout()) : Indices{})
        array.set(place, own->draw(random));
      // One value of thousands may be lost unseen, unless it stands out.
      if (hasOutlier && specifications[i].isRead() && array.layout().count() > 0)
        array.set(placesOf(array.layout()).back(), 1000);
    }
    const Array exact = exactResultOf(anyCase, input.operands);
    const Indices ofExact = placesOf(exact.layout());
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (!hasRightValue(anyCase, exact[ofExact[i]])) continue;
      input.exact.push_back(exact[ofExact[i]]);
      input.places.push_back(places[i]);
    }
  }
  const auto start = std::chrono::steady_clock::now();
  trial.worst = errorOf(original_, trial);
  trial.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (std::isfinite(trial.worst)) trials_.push_back(std::move(trial));
}

double WitnessSearch::errorOf(const Run& run, const Trial& trial) {
  double worst = 0;
  for (const Input& input : trial.inputs) {
    std::vector<Array> operands = input.operands;
    operands.back() = operands.back().clone();
    runOnArrays(run, trial.anyCase, operands);
    for (std::size_t i = 0; i < input.places.size(); ++i) {
      const double actual = operands.back()[input.places[i]];
      if (sameValue(actual, input.exact[i])) continue;
      const double error = std::abs(actual - input.exact[i]);
      worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
    }
  }
  return worst;
}

WitnessSearch::Result WitnessSearch::examine(const Run& mutant) const {
  static auto* const kReached = static_cast<std::size_t*>(
      mmap(nullptr, sizeof(std::size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const auto search = [&](std::size_t first, std::size_t end) {
    return apart([&] {
      for (*kReached = first; *kReached < end; ++*kReached) {
        const Trial& trial = trials_[*kReached];
        allowSeconds(0.1 + 300 * trial.seconds);  // the compiler emulates a narrow type
        if (errorOf(mutant, trial) > 16 * trial.worst) return true;
      }
      return false;
    });
  };
  Ending ending = search(0, trials_.size());
  if (ending == Ending::kNo) return {ending, ""};
  const std::size_t last = std::min(*kReached, trials_.size() - 1);
  // If it does not show alone, the mutant has written over the inputs before.
  if (ending == Ending::kYes && search(last, last + 1) != Ending::kYes) ending = Ending::kCrash;
  return {ending, caseText(trials_[last].anyCase) + ", values: " + trials_[last].values};
}

}  // namespace gpuconform::mutation
