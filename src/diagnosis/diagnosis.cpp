#include "src/diagnosis/diagnosis.h"

#include <algorithm>

#include "src/diagnosis/evidence.h"

namespace gpuconform {

Names hypothesisIds() {
  Names ids;
  for (const std::string_view op : opNames()) {
    const Case anyCase = defaultCase(op);
    for (const Hypothesis& hypothesis : oracleOf(anyCase).hypotheses(anyCase)) {
      if (std::ranges::count(ids, hypothesis.id) == 0) ids.push_back(hypothesis.id);
    }
  }
  return ids;
}

std::optional<Cause> diagnose(const Trial& failure, const Rerun& rerun, const std::set<std::string>& only) {
  if (!failure.judgement.shown) return std::nullopt;
  const Evidence evidence(failure, rerun);
  std::vector<Cause> causes;
  int rank = 0;
  for (const Hypothesis& hypothesis : oracleOf(evidence.anyCase()).hypotheses(evidence.anyCase())) {
    if (hypothesis.rank > rank && !causes.empty()) break;
    rank = hypothesis.rank;
    const std::string id(hypothesis.id);
    if (!only.empty() && !only.contains(id)) continue;
    if (const Explanation text = hypothesis.test(evidence)) causes.push_back({id, *text});
  }
  return causes.size() == 1 ? std::optional(causes[0]) : std::nullopt;
}

}  // namespace gpuconform
