#pragma once

#include <functional>

#include "src/oracle/judge.h"

// The rules that judge() picks from. Each reads `judgement.values` and fills in the rest.

namespace gpuconform {

void prepareSumRule(const Reference& reference);
void applySumRule(const Reference& reference, const Standard& standard, Judgement& judgement);
void applyDivisionRule(const Reference& reference, const Standard& standard, Judgement& judgement);
void applyTransformRule(const Reference& reference, const Standard& standard, Judgement& judgement);
std::optional<std::string> whyNotForTransforms(const Case& anyCase, const Standard& standard);

/// A figure, and what it may be at most.
struct Measure {
  std::string_view name;  ///< "relative error"
  double error = 0;
  double threshold = 0;
  const Threshold* setting = nullptr;  ///< null where the result must be exact

  /// NaN counts as beyond everything.
  [[nodiscard]] bool isWorseThan(const Measure& other) const;
  void recordIn(Judgement& judgement) const;

  /// Records the measure as the reason for a failure.
  void failIn(Judgement& judgement, Status status) const;
};

/// What the definition says about one element that a quick comparison could not clear.
struct Examination {
  Status status = Status::kPass;
  Measure measure = {};
  Index cost = 1;        ///< in terms
  bool flushed = false;  ///< passes only because subnormals may be flushed to zero
  double allowance = 0;  ///< on a pass: a distance that would have passed too
  std::string whySkipped = {};
};

/// Examines the suspects, and gives the judgement the gravest status of any. Once it cannot pass and enough time is
/// spent, the remaining suspects count as bad without examination. `examine` runs on all cores, on up to `sumLength`
/// terms. It starts with `likeliest`, if that is a suspect, and returns the largest allowance of those that pass.
double examineSuspects(PositionSet suspects, std::optional<Index> likeliest, Index sumLength,
                       const std::function<Examination(Index)>& examine, Judgement& judgement);

/// The largest error that would have passed, relative to the RMS of the result.
double blindSpotOf(const Reference& reference, double largestAllowance);

/// The input bits that would explain an RMS of d / Q on uniform data, at most the precision's own.
double bitsKept(Precision precision, double rmsOverQ);

}  // namespace gpuconform
