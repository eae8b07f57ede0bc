#pragma once

#include <cstdint>

#include "src/verdict/verdict.h"

// What became of one verdict from one run to the next. docs/report.md has the rules in words.

namespace gpuconform {

/// In the order in which they are shown.
enum class Change : std::uint8_t {
  kNewlyFailing,
  kFixed,
  kLostBits,
  kStoppedRepeating,
  kNewlyUnsupported,
  kMissing,
  kFailingDifferently,
  kFailureNotChecked,
  kVariantGone,
  kVariantNew,
  kNewlyChecked,
  kGainedBits,
  kDifferentBits,
  kStillFailing,
  kNotSelected,
  kOtherInputs,
  kNoise,
  kSameBits
};
inline Names namesOf(Change /*tag*/) {
  return {"newly failing",
          "fixed",
          "lost bits",
          "stopped repeating",
          "newly unsupported",
          "missing",
          "failing differently",
          "failed before, not checked now",
          "from variants that are gone",
          "from new variants",
          "newly checked",
          "gained bits",
          "different bits within bounds",
          "still failing",
          "not selected",
          "within bounds on other inputs",
          "varying from run to run",
          "same bits"};
}

inline bool isRegression(Change change) {
  using enum Change;
  return change == kNewlyFailing || change == kLostBits || change == kStoppedRepeating || change == kNewlyUnsupported ||
         change == kMissing;
}

inline bool isChange(Change change) {
  using enum Change;
  return change != kStillFailing && change != kNotSelected && change != kOtherInputs && change != kNoise &&
         change != kSameBits;
}

/// Whether the output was found wrong, be the fault known or not.
inline bool isWrong(Status status) { return wasChecked(status) && status != Status::kPass; }

inline bool haveSameOutput(const Verdict& before, const Verdict& after) {
  return before.hash && before.hash == after.hash;
}

/// All that a run says of one variant on one case and device: several verdicts, under --gtest_repeat.
struct VariantOutcome {
  const Verdict* worst = nullptr;
  bool varies = false;  ///< whether the bits were seen to differ within the run

  void add(const Verdict& verdict);
};

/// What is known beyond the two outcomes: of the runs, and of this variant on all cases of the op.
struct Circumstances {
  bool sameInputs = true;
  bool everVaries = false;   ///< in either run
  bool beganToVary = false;  ///< never before, and now more often than luck explains
  bool hasKnownFaultInBoth = false;
};

/// Both outcomes must have been checked.
Change changeBetween(const VariantOutcome& before, const VariantOutcome& after, const Circumstances& circumstances);

}  // namespace gpuconform
