#include "src/report/change.h"

#include <algorithm>
#include <cmath>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"

namespace gpuconform {
namespace {

int gravityOf(Status status) {
  if (failsTheRun(status)) return 4;
  if (status == Status::kKnownFault) return 3;
  if (status == Status::kPass) return 2;
  return status == Status::kUnsupported ? 1 : 0;
}

// Over how many elements of like error `bits` is a mean; 1 where that is not known.
double samplesIn(const std::string& caseText) {
  try {
    const Case anyCase = parseCase(caseText);
    checkCase(anyCase);
    const auto mayHaveALeadingRow = [](const Operand& operand) {
      return !operand.source.empty() || (operand.sparsity && operand.sparsity->pattern != Pattern::kRandom);
    };
    if (std::ranges::any_of(operandsOf(anyCase), mayHaveALeadingRow)) return 1;
    return std::max<Index>(outputOf(operandsOf(anyCase)).layout.count(), 1);
  } catch (const InputError&) {
    return 1;  // the case of another version
  }
}

// A subject that happens to add in the reference's order seems to keep every bit. In truth it has the error of a plain
// sum, which grows with the root of the terms.
double trueBits(const Verdict& verdict, double measured) {
  const double all = formatOf(wideTypeOf(verdict.precision)).bits;
  return measured < all - 0.5 ? measured
                              : all - std::log2(static_cast<double>(std::max<Index>(verdict.sumLength, 4)) / 4) / 2;
}

// Another order of the same sum moves the bits kept by luck: hardly at all over many elements, by several for one.
std::optional<Change> changeInAccuracy(const Verdict& before, const Verdict& after, bool isChance) {
  constexpr double kLeastBits = 2;
  constexpr double kLuckOfOneElement = 6;
  if (!before.bits || !after.bits) return std::nullopt;
  const double gain = trueBits(after, *after.bits) - trueBits(before, *before.bits);
  if (std::abs(gain) < kLeastBits) return std::nullopt;
  const double samples = isChance ? 1 : samplesIn(after.caseText);
  if (std::abs(gain) < kLeastBits + kLuckOfOneElement / std::sqrt(samples)) return std::nullopt;
  return gain < 0 ? Change::kLostBits : Change::kGainedBits;
}

// Why the outputs may differ though the subject is unchanged, if they may.
std::optional<Change> chanceIn(const VariantOutcome& before, const VariantOutcome& after,
                               const Circumstances& circumstances) {
  if (!circumstances.sameInputs) return Change::kOtherInputs;
  const bool isPromised = before.worst->traits.repeatable && after.worst->traits.repeatable;
  if (before.varies || after.varies || (!isPromised && circumstances.everVaries)) return Change::kNoise;
  return std::nullopt;
}

Change changeBetweenPasses(const VariantOutcome& before, const VariantOutcome& after,
                           const Circumstances& circumstances) {
  const Verdict& old = *before.worst;
  const Verdict& now = *after.worst;
  const std::optional<Change> chance = chanceIn(before, after, circumstances);
  const bool isSame = haveSameOutput(old, now);
  // The same output keeps the same bits, whatever a reference on another CPU makes of it.
  const auto accuracy = isSame ? std::nullopt : changeInAccuracy(old, now, chance.has_value());
  if (accuracy == Change::kLostBits) return *accuracy;
  if (after.varies && !before.varies && (old.traits.repeatable || circumstances.beganToVary)) {
    return Change::kStoppedRepeating;
  }
  return isSame ? Change::kSameBits : accuracy.value_or(chance.value_or(Change::kDifferentBits));
}

Change changeBetweenFailures(const Verdict& old, const Verdict& now) {
  if (haveSameOutput(old, now) || !failsTheRun(now.status)) return Change::kStillFailing;
  if (!failsTheRun(old.status)) return Change::kNewlyFailing;  // the entry that excused it no longer does
  const bool hasOtherCause = old.cause && now.cause && old.cause->id != now.cause->id;
  return old.status != now.status || hasOtherCause ? Change::kFailingDifferently : Change::kStillFailing;
}

}  // namespace

void VariantOutcome::add(const Verdict& verdict) {
  varies = varies || verdict.repeats == false ||
           (worst != nullptr && worst->hash && verdict.hash && worst->hash != verdict.hash);
  if (worst == nullptr || gravityOf(verdict.status) > gravityOf(worst->status)) worst = &verdict;
}

Change changeBetween(const VariantOutcome& before, const VariantOutcome& after, const Circumstances& circumstances) {
  const Verdict& old = *before.worst;
  const Verdict& now = *after.worst;
  if (!isWrong(old.status) && !isWrong(now.status)) return changeBetweenPasses(before, after, circumstances);
  if (isWrong(old.status) && isWrong(now.status)) return changeBetweenFailures(old, now);

  // A known fault near the threshold shows on some cases, and chance picks them.
  const std::optional<Change> chance = chanceIn(before, after, circumstances);
  if (chance && circumstances.hasKnownFaultInBoth && !failsTheRun(old.status) && !failsTheRun(now.status)) {
    return isWrong(now.status) ? Change::kStillFailing : *chance;
  }
  if (isWrong(old.status)) return Change::kFixed;
  return now.cause && now.cause->id == kNotRepeatable.id ? Change::kStoppedRepeating : Change::kNewlyFailing;
}

}  // namespace gpuconform
