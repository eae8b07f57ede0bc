#include "src/report/tally.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/variant_name.h"
#include "src/support/text.h"
#include "src/verdict/needless_skip.h"

namespace gpuconform {
namespace {

Index join(Tally::Group& group, const Verdict& verdict) {
  if (group.count == 0) group.first = verdict;
  if (verdict.device) group.devices.insert(*verdict.device);
  return ++group.count;
}

}  // namespace

Index Tally::Counts::where(bool (*selects)(Status)) const {
  Index count = 0;
  for (std::size_t status = 0; status < byStatus.size(); ++status) {
    count += selects(static_cast<Status>(status)) ? byStatus[status] : 0;
  }
  return count;
}

Tally::Counts& Tally::Counts::operator+=(const Counts& more) {
  for (std::size_t status = 0; status < byStatus.size(); ++status) byStatus[status] += more.byStatus[status];
  return *this;
}

Tally::Tally(const std::vector<Verdict>& verdicts) {
  for (const Verdict& verdict : verdicts) add(verdict);
}

Index Tally::add(const Verdict& verdict) {
  const auto status = static_cast<int>(verdict.status);
  ++total_.byStatus[status];
  ++cells_[verdict.op][verdict.subject][verdict.precision].byStatus[status];
  checkedOnGpu_ += verdict.onGpu && wasChecked(verdict.status) ? 1 : 0;
  if (wasChecked(verdict.status)) {
    for (const Trace::Kernel& kernel : verdict.trace.kernels) kernels_.insert(kernel.name);
    for (const std::string& name : looseningsIn(verdict.traits)) loosenings_.insert(name);
    variants_[{verdict.op, verdict.subject}].insert({verdict.variant, VariantName::parse(verdict.variant).base});
  }
  noteOutput(verdict);
  if (isNeedlessSkip(verdict)) join(needlessSkips_[verdict.subject], verdict);
  if (verdict.status == Status::kUnsupported) whyUnsupported_.emplace(verdict.subject, verdict.reason);
  if (failsTheRun(verdict.status)) {
    return join(findings_[{verdict.subject, verdict.op, verdict.status, verdict.causeId()}], verdict);
  }
  if (!verdict.reason.empty()) join(remarks_[{verdict.status, verdict.reason}], verdict);
  return 0;
}

std::set<Precision> Tally::precisions() const {
  std::set<Precision> present;
  for (const auto& [op, bySubject] : cells_) {
    for (const auto& [subject, byPrecision] : bySubject) {
      for (const auto& [precision, counts] : byPrecision) present.insert(precision);
    }
  }
  return present;
}

std::map<std::string, std::string> Tally::neverSupported() const {
  std::map<std::string, std::string> subjects = whyUnsupported_;
  for (const auto& [op, bySubject] : cells_) {
    for (const auto& [subject, byPrecision] : bySubject) {
      for (const auto& [precision, counts] : byPrecision) {
        if (counts.where(wasChecked) > 0) subjects.erase(subject);
      }
    }
  }
  return subjects;
}

std::set<std::string> Tally::checkedVariants(const std::string& op, const std::string& subject) const {
  const auto found = variants_.find({op, subject});
  return found == variants_.end() ? std::set<std::string>() : found->second;
}

// Parsing a case takes far longer than the rest of add(), so that stops once the answer is known.
void Tally::noteOutput(const Verdict& verdict) {
  Outputs& outputs = outputs_[verdict.subject][{verdict.op, verdict.precision}];
  const bool isChecked = wasChecked(verdict.status);
  if (outputs.checkedFull || (outputs.missedFull && !isChecked)) return;
  if (const Work work = workOf(verdict.caseText); work == Work::kFull) {
    (isChecked ? outputs.checkedFull : outputs.missedFull) = true;
  } else if (isChecked && !failsTheRun(verdict.status)) {
    (work == Work::kEmptyOutput ? outputs.checkedEmpty : outputs.checkedNoTerms) = true;
  }
}

std::vector<std::string> Tally::gaps() const {
  std::vector<std::string> gaps;
  for (const auto& [subject, skips] : needlessSkips_) {
    gaps.push_back(fmt::format("{} skipped {} where little memory is needed, first on '{}'.", subject,
                               counted(skips.count, "run"), skips.first.caseText));
  }
  for (const auto& [subject, cells] : outputs_) {
    const bool hasAnyOutput = std::ranges::any_of(
        cells, [](const auto& cell) { return cell.second.checkedFull || cell.second.checkedNoTerms; });
    std::map<std::string_view, std::vector<std::string>> hollow;
    for (const auto& [cell, outputs] : cells) {
      const bool passedAny = outputs.checkedEmpty || outputs.checkedNoTerms;
      if (!passedAny || outputs.checkedFull || (hasAnyOutput && !outputs.missedFull)) continue;
      hollow[outputs.checkedNoTerms ? "sums without terms" : "empty outputs"].push_back(
          fmt::format("{} {}", cell.first, nameOf(cell.second)));
    }
    for (const auto& [kind, places] : hollow) {
      gaps.push_back(fmt::format("{} passed only {} in {}.", subject, kind, fmt::join(places, ", ")));
    }
  }
  return gaps;
}

std::vector<std::string> gapsOf(const Tally& tally, const Caveats& caveats) {
  std::vector<std::string> gaps = tally.gaps();
  gaps.insert(gaps.end(), caveats.gaps.begin(), caveats.gaps.end());
  return gaps;
}

}  // namespace gpuconform
