#include "src/verdict/disagreement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gpuconform {
namespace {

std::string describeDevices(const std::vector<int>& devices) {
  return fmt::format("device{} {}", devices.size() == 1 ? "" : "s", fmt::join(devices, ", "));
}

}  // namespace

std::vector<int> markDisagreements(std::span<Verdict> verdicts, const std::map<int, std::string>& kinds) {
  std::vector<int> disagreeing;
  for (Verdict& verdict : verdicts) {
    if (!verdict.device) continue;
    const int device = *verdict.device;
    std::vector<int> passing;
    std::vector<int> withOtherBits;
    std::size_t withSameBits = 0;
    for (const Verdict& other : verdicts) {
      if (!other.device || other.variant != verdict.variant || other.status != Status::kPass) continue;
      passing.push_back(*other.device);
      if (kinds.at(*other.device) != kinds.at(device)) continue;
      if (other.hash == verdict.hash) ++withSameBits;
      if (other.hash != verdict.hash) withOtherBits.push_back(*other.device);
    }
    if (failsTheRun(verdict.status) && !passing.empty()) {
      verdict.details.push_back(
          fmt::format("device {} disagrees: this passes on {}", device, describeDevices(passing)));
      disagreeing.push_back(device);
    } else if (verdict.status == Status::kPass && verdict.traits.repeatable && withOtherBits.size() >= withSameBits) {
      verdict.reason = fmt::format("device {} disagrees: its bits are within bounds, but differ from those of {}",
                                   device, describeDevices(withOtherBits));
      disagreeing.push_back(device);
    }
  }
  return disagreeing;
}

}  // namespace gpuconform
