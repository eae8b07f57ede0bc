#include "src/doctor/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "src/doctor/peaks.h"
#include "src/report/console.h"
#include "src/support/text.h"

namespace gpuconform::doctor {
namespace {

using Parts = std::vector<std::string>;

std::string listOf(const Parts& parts, std::string_view ifEmpty) {
  return parts.empty() ? std::string(ifEmpty) : fmt::to_string(fmt::join(parts, ", "));
}

std::string row(std::string_view label, const std::string& text) { return fmt::format("  {:<13} {}\n", label, text); }

std::string softwareRows(const Examination& machine) {
  std::string text = "Software\n";
  if (const auto& driver = machine.driver) {
    text += row("driver", fmt::format("{}for CUDA {}, {}", driver->release ? *driver->release + " " : "",
                                      textOf(driver->cuda), driver->path));
  }
  if (const auto& toolkit = machine.toolkit) {
    text += row("runtime", fmt::format("{}, with kernels for {}", textOf(toolkit->runtime), toolkit->architectures));
    for (const LibraryFacts& library : toolkit->libraries) {
      text += row(library.name, library.loadError ? "does not load" : *library.version + ", " + *library.path);
    }
  }
  Parts variables;
  for (const auto& [name, value] : machine.environment) variables.push_back(name + "=" + shellWord(value));
  return text + row("environment", listOf(variables, "no variable that changes numerics is set"));
}

std::string attributeRows(const DeviceAttributes& device, std::optional<std::uint64_t> freeBytes) {
  return row("identity", device.uuid + " at " + device.pciAddress) +
         row("processors", fmt::format("compute capability {}, {} SMs at {} MHz, {}, compute mode {}",
                                       textOf(device.computeCapability), device.multiprocessors, device.clockMhz,
                                       device.isIntegrated ? "integrated" : "discrete", device.computeMode)) +
         row("memory",
             fmt::format("{}{}, {} bits at {} MHz, ECC {}, L2 {}", freeBytes ? byteSize(*freeBytes) + " free of " : "",
                         byteSize(device.memoryBytes), device.busBits, device.memoryClockMhz,
                         device.hasEcc ? "on" : "off", byteSize(device.l2Bytes))) +
         row("largest block", fmt::format("{} threads within {}, {} KiB shared, {} registers", device.threadsPerBlock,
                                          fmt::join(device.largestBlock, " x "), device.sharedBytesPerBlock / 1024,
                                          device.registersPerBlock)) +
         row("largest grid", fmt::to_string(fmt::join(device.largestGrid, " x "))) +
         row("peer access", device.peers.empty() ? "none" : fmt::format("to {}", fmt::join(device.peers, ", ")));
}

// NVML's figure for use covers up to the last second, so it means something only before our own short load.
std::string sensorRow(std::string_view label, const Sensors& sensors, bool showsUse = false) {
  Parts parts;
  if (showsUse && sensors.usePercent) parts.push_back(fmt::format("{}% in use", *sensors.usePercent));
  if (sensors.celsius) parts.push_back(fmt::format("{} C", *sensors.celsius));
  if (sensors.clockMhz) parts.push_back(fmt::format("SMs {} MHz", *sensors.clockMhz));
  if (sensors.memoryClockMhz) parts.push_back(fmt::format("memory {} MHz", *sensors.memoryClockMhz));
  if (sensors.throttles) parts.push_back("throttle " + textOf(*sensors.throttles));
  if (sensors.correctedErrors && sensors.uncorrectedErrors) {
    parts.push_back(
        fmt::format("ECC errors {} corrected and {} not", *sensors.correctedErrors, *sensors.uncorrectedErrors));
  }
  return row(label, listOf(parts, "no readings from NVML"));
}

std::string checkRows(const std::vector<Check>& checks) {
  Parts passed;
  Parts others;
  for (const Check& check : checks) (check.problem ? others : passed).push_back(check.name);
  return row("passed", listOf(passed, "nothing")) + (others.empty() ? "" : row("NOT PASSED", listOf(others, "")));
}

std::string probeRow(std::string_view flag, const std::optional<ProbeAccess>& access) {
  if (!access) return "";
  return row(flag, access->isAvailable ? "available" : "not available: " + access->whyNot);
}

std::string soakRows(const Soak& soak) {
  std::string text =
      row("soak", fmt::format("{} over {} in {:.1f} s, {}", counted(soak.rounds, "round"), byteSize(soak.bytes),
                              soak.seconds, counted(soak.flippedBits, "flipped bit")));
  std::uint64_t unlisted = soak.flippedBits;
  for (const Flip& flip : soak.flips) {
    text += row("FLIPPED", textOf(flip));
    unlisted -= flip.bits.size();
  }
  if (unlisted > 0) text += row("FLIPPED", "and " + counted(unlisted, "more bit"));
  return text + sensorRow("after soak", soak.sensors);
}

std::string deviceRows(const DeviceExamination& device) {
  std::string text =
      fmt::format("\nGPU {}{}\n", device.number, device.attributes ? ": " + device.attributes->name : "");
  if (device.attributes) {
    text += attributeRows(*device.attributes, device.freeBytes) + sensorRow("before", device.before, true);
  }
  if (device.speed) {
    text += sensorRow("under load", device.speed->underLoad);
    for (const Gauge& gauge : gaugesOf(device.speed->rates, device.peaks)) text += row(gauge.name, gauge.text());
  }
  text += checkRows(device.checks) + probeRow("--trace", device.trace) + probeRow("--counters", device.counters);
  return text + (device.soak ? soakRows(*device.soak) : "");
}

std::string outcomeOf(const Examination& machine, const Assessment& assessment) {
  std::string tally =
      counted(assessment.passedChecks, "check") + " passed on " + counted(machine.devices.size(), "GPU");
  for (const Severity severity : kGravestFirst) {
    const auto count = std::ranges::count(assessment.findings, severity, &Finding::severity);
    if (count > 0) tally += ", " + counted(count, nameOf(severity));
  }
  const std::map<Health, std::string_view> outcomes = {
      {Health::kHealthy, "HEALTHY"}, {Health::kFaulty, "FAULTY"}, {Health::kUntested, "COULD NOT TEST"}};
  return fmt::format("\n{}: {}.\n", outcomes.at(assessment.health), tally);
}

}  // namespace

std::string reportAsText(const Examination& machine, const Assessment& assessment) {
  std::string text = softwareRows(machine);
  for (const DeviceExamination& device : machine.devices) text += deviceRows(device);
  for (const Finding& finding : assessment.findings) {
    text += fmt::format("\n{}{}: {}\n  fix: {}\n", nameOf(finding.severity),
                        finding.device ? fmt::format(" on GPU {}", *finding.device) : "", finding.text, finding.fix);
  }
  return printable(text + outcomeOf(machine, assessment));
}

std::string textOf(const Version& version) { return fmt::format("{}.{}", version.major, version.minor); }

std::string textOf(const Flip& flip) {
  return fmt::format("{} bit {} at offset {:#x}, pattern {}: expected {}, read {}", flip.time,
                     fmt::join(flip.bits, "+"), flip.offset, flip.pattern, flip.expected, flip.actual);
}

std::string textOf(const std::vector<Throttle>& throttles) {
  Names names;
  for (const Throttle throttle : throttles) names.push_back(nameOf(throttle));
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, "+"));
}

}  // namespace gpuconform::doctor
