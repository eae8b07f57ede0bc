#include "src/doctor/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "src/doctor/peaks.h"
#include "src/doctor/remedies.h"
#include "src/doctor/text.h"
#include "src/support/text.h"

namespace gpuconform::doctor {
namespace {

using Findings = std::vector<Finding>;
using enum Severity;

void judgeDriver(const Examination& machine, Findings& findings) {
  if (!machine.driver || !machine.toolkit) return;
  const Version& has = machine.driver->cuda;
  const Version& wanted = machine.toolkit->runtime;
  const std::string text =
      fmt::format("the driver supports CUDA {}, and the runtime is {}", textOf(has), textOf(wanted));
  const std::string fix =
      fmt::format("upgrade the driver to one for CUDA {}, or build with an older toolkit", textOf(wanted));
  if (machine.driverIsTooOld()) findings.push_back({"old_driver", kObstacle, text, fix});
  if (has.major == wanted.major && has.minor < wanted.minor) {
    findings.push_back({"old_driver", kWarning, text + ": machine code runs, but PTX cannot be compiled", fix});
  }

  const int hidden = machine.driver->installedGpus.value_or(0) - machine.visibleGpus;
  if (machine.visibleGpus == 0 || hidden <= 0) return;
  const bool isByVariable = machine.environment.contains("CUDA_VISIBLE_DEVICES");
  findings.push_back(
      {"hidden_device", kWarning,
       fmt::format("{} {} of {} GPUs", isByVariable ? "CUDA_VISIBLE_DEVICES hides" : "CUDA does not show", hidden,
                   *machine.driver->installedGpus),
       isByVariable ? "unset it to examine them all"
                    : "unless MIG or a container explains it, look into the kernel log (dmesg)"});
}

void judgeLibrary(const LibraryFacts& library, Findings& findings) {
  if (library.isUsable()) return;
  const std::string fix =
      fmt::format("install {} {}, and put its folder first in LD_LIBRARY_PATH", library.name, library.neededMajor);
  if (library.foundMajor) {
    findings.push_back({"library_version", kObstacle,
                        fmt::format("this build needs {} {}, and finds {}{}", library.name, library.neededMajor,
                                    *library.foundMajor, library.path ? " in " + *library.path : ""),
                        fix + ", or build gpuconform again"});
  } else {
    findings.push_back(
        {"library_missing", kObstacle, fmt::format("{} does not load ({})", library.name, *library.loadError), fix});
  }
}

// The memory of an integrated GPU is the system's, which is full of cached files on any healthy machine.
bool isMostlyTaken(const DeviceExamination& device) {
  if (!device.freeBytes || !device.attributes || device.attributes->isIntegrated) return false;
  return *device.freeBytes < device.attributes->memoryBytes / 2;
}

bool isBusy(const DeviceExamination& device) { return device.before.usePercent > 20; }

// The other reasons are how a healthy GPU keeps to its settings and its power limit.
std::vector<Throttle> distressIn(const Sensors& sensors) {
  std::vector<Throttle> throttles = sensors.throttles.value_or(std::vector<Throttle>{});
  std::erase_if(throttles, [](Throttle each) {
    using enum Throttle;
    return each != kHardwareSlowdown && each != kThermal && each != kHardwareThermal && each != kPowerBrake;
  });
  return throttles;
}

// Slowness has many harmless causes. It is a fault only where the GPU has no other user and itself reports distress.
void judgeSpeed(const DeviceExamination& device, Findings& findings) {
  if (!device.speed) return;
  const char* fixForDistress = "check the fans, the air flow, the power cables and the power supply";
  const bool isShared = isBusy(device) || isMostlyTaken(device);
  std::vector<Throttle> distress = distressIn(device.speed->underLoad);
  for (const Gauge& gauge : gaugesOf(device.speed->rates, device.peaks)) {
    if (!gauge.isSlow()) continue;
    Finding slow{"slow", kWarning, fmt::format("{} is slow: {}", gauge.name, gauge.text()),
                 "look for a low power limit, locked clocks, or another user of the GPU"};
    if (isShared) {
      slow.fix = "another process uses this GPU; measure again without it";
    } else if (!distress.empty()) {
      slow.severity = kFault;
      slow.fix = fixForDistress;
    }
    findings.push_back(slow);
  }
  if (distress.empty() && device.soak) distress = distressIn(device.soak->sensors);
  if (!distress.empty()) {
    findings.push_back({"throttled", kWarning, "it slows itself down: " + textOf(distress), fixForDistress});
  }
}

// Corrected errors of the past are ECC at work, and say nothing.
void judgeEcc(const DeviceExamination& device, Findings& findings) {
  const auto growthOf = [&](std::optional<std::uint64_t> Sensors::* counter) {
    const auto before = device.before.*counter;
    auto last = before;
    if (device.speed) last = std::max(last, device.speed->underLoad.*counter);
    if (device.soak) last = std::max(last, device.soak->sensors.*counter);
    return before ? *last - *before : 0;
  };
  if (const auto count = growthOf(&Sensors::uncorrectedErrors); count > 0) {
    findings.push_back(
        {"ecc_uncorrected", kFault, fmt::format("uncorrected ECC errors rose by {} just now", count), kFixForHardware});
  } else if (device.before.uncorrectedErrors > 0U) {
    findings.push_back(
        {"ecc_uncorrected", kWarning,
         fmt::format("uncorrected ECC errors since the driver was loaded: {}", *device.before.uncorrectedErrors),
         "restart the machine, so that the bad memory is retired; then run a long --soak"});
  }
  if (const auto count = growthOf(&Sensors::correctedErrors); count > 0) {
    findings.push_back({"ecc_corrected", kWarning, fmt::format("corrected ECC errors rose by {} just now", count),
                        "no result was harmed; if the count keeps rising, plan to replace the GPU"});
  }
}

Findings judgeDevice(const DeviceExamination& device, const Examination& machine) {
  Findings findings;
  for (const Check& check : device.checks) {
    if (check.problem) findings.push_back(explainFailedCheck(check, device, machine));
  }
  if (isMostlyTaken(device) && std::ranges::count(findings, nameOf(Trouble::kNoMemory), &Finding::id) == 0) {
    findings.push_back({"memory_taken", kWarning, describeTakenMemory(device), kFixForTakenMemory});
  }
  if (device.soak && device.soak->flippedBits > 0) {
    findings.push_back({"flipped_bits", kFault,
                        fmt::format("the soak found {}", counted(device.soak->flippedBits, "flipped bit")),
                        kFixForHardware});
  }
  judgeSpeed(device, findings);
  judgeEcc(device, findings);
  for (Finding& finding : findings) finding.device = device.number;
  return findings;
}

}  // namespace

Assessment assess(const Examination& machine) {
  Assessment assessment;
  Findings& findings = assessment.findings;
  if (machine.problem) findings.push_back(explainProblem(machine));
  judgeDriver(machine, findings);
  if (machine.toolkit) {
    for (const LibraryFacts& library : machine.toolkit->libraries) judgeLibrary(library, findings);
  }
  for (const DeviceExamination& device : machine.devices) {
    std::ranges::move(judgeDevice(device, machine), std::back_inserter(findings));
    for (const Check& check : device.checks) assessment.passedChecks += check.problem ? 0 : 1;
  }
  std::ranges::stable_sort(findings, {},
                           [](const Finding& each) { return std::ranges::find(kGravestFirst, each.severity); });

  const Severity gravest = findings.empty() ? kWarning : findings.front().severity;
  if (gravest == kFault) assessment.health = Health::kFaulty;
  if (gravest == kWarning && assessment.passedChecks > 0) assessment.health = Health::kHealthy;
  return assessment;
}

}  // namespace gpuconform::doctor
