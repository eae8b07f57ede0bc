#pragma once

#include <algorithm>
#include <map>

#include "src/doctor/facts.h"

namespace gpuconform::doctor {

struct Check {
  std::string name;
  std::optional<Problem> problem = {};  ///< none if it passed
  bool isOfLink = false;                ///< whether it tests the way to another device

  static void eachField(auto& self, auto visit) {
    visit("name", self.name);
    visit("problem", self.problem);
  }
};

/// Whether --trace or --counters can be used.
struct ProbeAccess {
  bool isAvailable = false;
  std::string whyNot;

  static void eachField(auto& self, auto visit) {
    visit("available", self.isAvailable);
    visit("reason", self.whyNot);
  }
};

/// A member is empty if the examination ended before it.
struct DeviceExamination {
  int number = 0;
  std::optional<DeviceAttributes> attributes = {};
  Sensors before = {};
  std::optional<std::uint64_t> freeBytes = {};
  std::vector<Check> checks = {};
  std::optional<Speed> speed = {};
  Rates peaks = {};
  std::optional<ProbeAccess> trace = {};
  std::optional<ProbeAccess> counters = {};
  std::optional<Soak> soak = {};

  /// Any further step would then only wait for its timeout.
  [[nodiscard]] bool hasHung() const {
    return std::ranges::any_of(checks,
                               [](const Check& each) { return each.problem && each.problem->kind == Trouble::kHang; });
  }

  static void eachField(auto& self, auto visit) {
    visit("number", self.number);
    visit("attributes", self.attributes);
    visit("sensors", self.before);
    visit("free_bytes", self.freeBytes);
    visit("checks", self.checks);
    visit("speed", self.speed);
    visit("peaks", self.peaks);
    visit("trace", self.trace);
    visit("counters", self.counters);
    visit("soak", self.soak);
  }
};

/// All that was measured, before any of it is judged.
struct Examination {
  bool hasNvidiaHardware = false;
  std::map<std::string, std::string> environment;
  std::optional<ToolkitFacts> toolkit;
  std::optional<DriverFacts> driver;
  int visibleGpus = 0;
  std::optional<Problem> problem;  ///< that kept it from the devices
  std::vector<DeviceExamination> devices;

  /// Within a major version, an older driver runs all but PTX.
  [[nodiscard]] bool driverIsTooOld() const { return toolkit && driver && driver->cuda.major < toolkit->runtime.major; }

  static void eachField(auto& self, auto visit) {
    visit("nvidia_hardware", self.hasNvidiaHardware);
    visit("environment", self.environment);
    visit("toolkit", self.toolkit);
    visit("driver", self.driver);
    visit("visible_gpus", self.visibleGpus);
    visit("problem", self.problem);
    visit("devices", self.devices);
  }
};

}  // namespace gpuconform::doctor
