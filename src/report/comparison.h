#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/report/change.h"
#include "src/report/recorded_run.h"
#include "src/report/set_up.h"

namespace gpuconform {

/// The verdicts of two runs on one variant, case and device. Either may be null, where its run has none.
struct VerdictPair {
  const Verdict* before = nullptr;
  const Verdict* after = nullptr;

  [[nodiscard]] const Verdict& latest() const { return after != nullptr ? *after : *before; }
};

/// Other kernels ran for the same work. Those that ran both times are left out, unless that leaves a side empty.
struct KernelChange {
  std::string variant;
  std::vector<std::string> before;
  std::vector<std::string> after;

  auto operator<=>(const KernelChange&) const = default;
};

struct SubjectChanges {
  std::map<Change, std::vector<VerdictPair>> verdicts;
  std::map<KernelChange, Index> kernels;  ///< with the number of verdicts

  void addCountsTo(std::map<Change, Index>& counts) const;
};

/// What differs between two runs. It points into both.
struct Comparison {
  std::vector<SetUpDifference> setUp;
  std::vector<std::string> warnings;
  std::map<std::string, SubjectChanges> subjects;
  bool hasCommonGround = false;  ///< whether the new run speaks of any subject and case that the old one checked
  bool isNewComplete = true;

  [[nodiscard]] std::map<Change, Index> totals() const;
  [[nodiscard]] bool hasRegression() const;
  [[nodiscard]] bool differsIn(SetUpDifference::Kind kind) const;
};

Comparison compareRuns(const RecordedRun& before, const RecordedRun& after);

}  // namespace gpuconform
