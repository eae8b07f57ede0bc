#include "src/doctor/examine.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "gpuconform/worker/device.h"
#include "src/doctor/examiner.h"
#include "src/doctor/peaks.h"
#include "src/doctor/worker_checks.h"
#include "src/report/run_header.h"

namespace gpuconform::doctor {
namespace {

// Whether `step` succeeds. One that only measures is listed among the checks if it does not.
template <class Step>
bool attempt(DeviceExamination& device, const std::string& name, Step step) {
  const std::optional<Problem> problem = problemOf(step);
  if (problem) device.checks.push_back({name, problem});
  return !problem;
}

template <class Step>
bool runCheck(DeviceExamination& device, const std::string& name, Step step) {
  device.checks.push_back({name, problemOf(step)});
  return !device.checks.back().problem;
}

Examination survey(const ExaminationPlan& plan, bool loadsLibraries) {
  Examination machine;
  machine.hasNvidiaHardware = hasNvidiaHardware();
  machine.environment = numericEnvironment();
  machine.problem = problemOf([&] {
    Examiner examiner(plan.examiner, plan.patience);
    if (loadsLibraries) machine.toolkit = examiner.toolkit();
    machine.driver = examiner.driver();
    machine.visibleGpus = examiner.countDevices();
    if (plan.device >= machine.visibleGpus) {
      throw StepFailed(Trouble::kNoDevice, fmt::format("there is no device {}", *plan.device));
    }
  });
  for (int number = 0; number < machine.visibleGpus; ++number) {
    if (plan.device.value_or(number) == number) machine.devices.emplace_back().number = number;
  }
  return machine;
}

// Returns whether the device is fit for more. The examiner then ends, as a device in exclusive mode takes one process.
bool examineDirectly(DeviceExamination& device, const Examination& machine, const ExaminationPlan& plan) {
  Examiner examiner(plan.examiner, plan.patience);
  const int number = device.number;
  const bool isDescribed = attempt(device, "describe", [&] {
    device.attributes = examiner.attributes(number);
    device.peaks = peaksOf(*device.attributes);
    device.before = examiner.sensors(number);
  });
  if (!isDescribed || machine.driverIsTooOld()) return false;
  if (!attempt(device, "open", [&] { device.freeBytes = examiner.freeBytes(number); })) return false;
  for (const char* name : {"allocate", "copy", "launch"}) {
    if (!runCheck(device, name, [&] { examiner.check(name, number); })) return false;
  }
  return attempt(device, "speed", [&] { device.speed = examiner.speed(number); });
}

void checkPeerCopies(const std::vector<DeviceExamination*>& devices, const ExaminationPlan& plan) {
  for (DeviceExamination* from : devices) {
    Examiner examiner(plan.examiner, plan.patience);
    for (const DeviceExamination* to : devices) {
      if (to == from) continue;
      runCheck(*from, fmt::format("peer copy to {}", to->number),
               [&] { examiner.check("peer_copy", from->number, to->number); });
      from->checks.back().isOfLink = true;
    }
  }
}

void soak(DeviceExamination& device, const ExaminationPlan& plan) {
  using Clock = std::chrono::steady_clock;
  Examiner examiner(plan.examiner, plan.patience);
  Soak& total = device.soak.emplace();
  attempt(device, "soak", [&] {
    examiner.freeBytes(device.number);  // opens the device before the time starts
    const auto start = Clock::now();
    while (total.rounds < kRoundsPerCycle || total.seconds < plan.soak.count()) {
      const Soak round = examiner.soakRound(device.number);
      total.bytes = round.bytes;
      total.rounds += round.rounds;
      total.seconds = Seconds(Clock::now() - start).count();
      total.flippedBits += round.flippedBits;
      for (const Flip& flip : round.flips) {
        if (total.flips.size() < kMostFlipsListed) plan.onFlip(device.number, total.flips.emplace_back(flip));
      }
    }
    total.sensors = examiner.sensors(device.number);
  });
}

// All at once, which also loads the power supply and the cooling as real work does.
void soakAll(const std::vector<DeviceExamination*>& devices, const ExaminationPlan& plan) {
  std::vector<std::future<void>> soaks;
  for (DeviceExamination* device : devices) {
    soaks.push_back(std::async(std::launch::async, soak, std::ref(*device), std::cref(plan)));
  }
  for (std::future<void>& each : soaks) each.get();
}

}  // namespace

Examination listDevices(const ExaminationPlan& plan) { return survey(plan, false); }

Examination examine(const ExaminationPlan& plan) {
  Examination machine = survey(plan, true);
  std::vector<DeviceExamination*> fit;
  for (DeviceExamination& device : machine.devices) {
    if (examineDirectly(device, machine, plan)) fit.push_back(&device);
  }
  if (fit.size() > 1) checkPeerCopies(fit, plan);
  const auto dropHung = [&] { std::erase_if(fit, std::mem_fn(&DeviceExamination::hasHung)); };
  dropHung();
  // The worker needs every library to start.
  if (!fit.empty() && std::ranges::all_of(machine.toolkit->libraries, &LibraryFacts::isUsable)) {
    for (DeviceExamination* device : fit) checkThroughWorker(*device);
  }
  dropHung();
  if (plan.soak.count() > 0) soakAll(fit, plan);
  return machine;
}

}  // namespace gpuconform::doctor
