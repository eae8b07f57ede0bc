#include "gpuconform/report/tally.h"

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
  }
  if (verdict.status == Status::kUnsupported) whyUnsupported_.emplace(verdict.subject, verdict.reason);
  if (failsTheRun(verdict.status)) {
    return join(findings_[{verdict.subject, verdict.op, verdict.status, verdict.cause ? verdict.cause->id : ""}],
                verdict);
  }
  if (!verdict.reason.empty()) join(remarks_[{verdict.status, verdict.reason}], verdict);
  return 0;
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

}  // namespace gpuconform
