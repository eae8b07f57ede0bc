#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpuconform/ops/names.h"

// What the examiner in cuda/ measures. `eachField` gives each member its JSON key, for the messages between
// the two programs and for --json alike.

namespace gpuconform::doctor {

/// The ways in which a step of the examination can end badly.
enum class Trouble : std::uint8_t {
  kNoExaminer,
  kNoDriver,
  kStubDriver,
  kDriverMismatch,
  kDriverBroken,
  kNoFabricManager,
  kNoDevice,
  kNoCode,
  kNoMemory,
  kDeviceBusy,
  kNotRun,
  kWrongResult,
  kError,
  kCrash,
  kHang
};
inline Names namesOf(Trouble /*tag*/) {
  return {"no_examiner",       "no_driver",    "stub_driver", "driver_mismatch", "driver_broken",
          "no_fabric_manager", "no_device",    "no_code",     "no_memory",       "device_busy",
          "not_run",           "wrong_result", "error",       "crash",           "hang"};
}

struct Problem {
  Trouble kind = Trouble::kError;
  std::string detail;

  static void eachField(auto& self, auto visit) {
    visit("kind", self.kind);
    visit("detail", self.detail);
  }
};

class StepFailed : public std::runtime_error {
 public:
  StepFailed(Trouble kind, const std::string& detail) : std::runtime_error(detail), problem{kind, detail} {}

  Problem problem;
};

/// Runs `step`, and returns what stopped it.
template <class Step>
std::optional<Problem> problemOf(Step step) {
  try {
    step();
    return std::nullopt;
  } catch (const StepFailed& failure) {
    return failure.problem;
  }
}

struct Version {
  int major = 0;
  int minor = 0;

  static void eachField(auto& self, auto visit) {
    visit("major", self.major);
    visit("minor", self.minor);
  }
};

struct LibraryFacts {
  std::string name;
  int neededMajor = 0;
  std::optional<std::string> version;  ///< this and the path, if it loads
  std::optional<std::string> path;
  std::optional<std::string> loadError;
  std::optional<int> foundMajor;  ///< also of another file, if the needed one does not load

  [[nodiscard]] bool isUsable() const { return !loadError && foundMajor == neededMajor; }

  static void eachField(auto& self, auto visit) {
    visit("name", self.name);
    visit("version", self.version);
    visit("path", self.path);
    visit("needed_major", self.neededMajor);
    visit("found_major", self.foundMajor);
    visit("load_error", self.loadError);
  }
};

/// What this build needs, and what the loader finds of it.
struct ToolkitFacts {
  Version runtime;
  std::string architectures;
  std::vector<LibraryFacts> libraries;

  static void eachField(auto& self, auto visit) {
    visit("runtime", self.runtime);
    visit("architectures", self.architectures);
    visit("libraries", self.libraries);
  }
};

struct DriverFacts {
  Version cuda;  ///< the newest that it supports
  std::string path;
  std::optional<std::string> release;  ///< this and the next come from NVML
  std::optional<int> installedGpus;    ///< whatever CUDA_VISIBLE_DEVICES says

  static void eachField(auto& self, auto visit) {
    visit("cuda", self.cuda);
    visit("path", self.path);
    visit("release", self.release);
    visit("installed_gpus", self.installedGpus);
  }
};

struct DeviceAttributes {
  std::string name;
  std::string uuid;
  std::string pciAddress;
  Version computeCapability;
  int multiprocessors = 0;
  int clockMhz = 0;
  int memoryClockMhz = 0;
  std::uint64_t memoryBytes = 0;
  int busBits = 0;
  int l2Bytes = 0;
  int floatsPerDouble = 0;  ///< the ratio of the two peaks, without tensor cores
  int threadsPerBlock = 0;
  std::vector<int> largestBlock;
  std::vector<int> largestGrid;
  int sharedBytesPerBlock = 0;
  int registersPerBlock = 0;
  bool hasEcc = false;
  bool isIntegrated = false;
  std::string computeMode;
  std::vector<int> peers;  ///< the devices whose memory this one can reach directly

  static void eachField(auto& self, auto visit) {
    visit("name", self.name);
    visit("uuid", self.uuid);
    visit("pci_address", self.pciAddress);
    visit("compute_capability", self.computeCapability);
    visit("multiprocessors", self.multiprocessors);
    visit("clock_mhz", self.clockMhz);
    visit("memory_clock_mhz", self.memoryClockMhz);
    visit("memory_bytes", self.memoryBytes);
    visit("bus_bits", self.busBits);
    visit("l2_bytes", self.l2Bytes);
    visit("floats_per_double", self.floatsPerDouble);
    visit("threads_per_block", self.threadsPerBlock);
    visit("largest_block", self.largestBlock);
    visit("largest_grid", self.largestGrid);
    visit("shared_bytes_per_block", self.sharedBytesPerBlock);
    visit("registers_per_block", self.registersPerBlock);
    visit("ecc", self.hasEcc);
    visit("integrated", self.isIntegrated);
    visit("compute_mode", self.computeMode);
    visit("peers", self.peers);
  }
};

/// Why the clocks are held down. Each enumerator's number is its bit in NVML's mask.
enum class Throttle : std::uint8_t {
  kIdle,
  kApplicationClocks,
  kPowerCap,
  kHardwareSlowdown,
  kSyncBoost,
  kThermal,
  kHardwareThermal,
  kPowerBrake,
  kDisplayClock
};
inline Names namesOf(Throttle /*tag*/) {
  return {"idle",    "application_clocks", "power_cap",   "hardware_slowdown", "sync_boost",
          "thermal", "hardware_thermal",   "power_brake", "display_clock"};
}

/// NVML's readings at one moment. Any of them may be missing.
struct Sensors {
  std::optional<int> usePercent;
  std::optional<std::uint64_t> freeBytes;
  std::optional<int> celsius;
  std::optional<int> clockMhz;
  std::optional<int> memoryClockMhz;
  std::optional<std::vector<Throttle>> throttles;
  std::optional<std::uint64_t> correctedErrors;  ///< both since the driver was loaded
  std::optional<std::uint64_t> uncorrectedErrors;

  static void eachField(auto& self, auto visit) {
    visit("use_percent", self.usePercent);
    visit("free_bytes", self.freeBytes);
    visit("celsius", self.celsius);
    visit("clock_mhz", self.clockMhz);
    visit("memory_clock_mhz", self.memoryClockMhz);
    visit("throttles", self.throttles);
    visit("ecc_corrected", self.correctedErrors);
    visit("ecc_uncorrected", self.uncorrectedErrors);
  }
};

/// Per second: bytes read and written, and floating-point operations in a GEMM.
struct Rates {
  std::optional<double> bytes;
  std::optional<double> floatOperations;
  std::optional<double> doubleOperations;

  static void eachField(auto& self, auto visit) {
    visit("bytes_per_second", self.bytes);
    visit("float_flops", self.floatOperations);
    visit("double_flops", self.doubleOperations);
  }
};

struct Speed {
  Rates rates;
  Sensors underLoad;

  static void eachField(auto& self, auto visit) {
    visit("measured", self.rates);
    visit("sensors", self.underLoad);
  }
};

/// A 64-bit word of the soak's memory that was read back wrong.
struct Flip {
  std::string time;  ///< in UTC
  std::string pattern;
  std::uint64_t offset = 0;  ///< in bytes; the same in every round for the same cell
  std::string expected;      ///< in hexadecimal, as JSON readers round large numbers
  std::string actual;
  std::vector<int> bits;

  static void eachField(auto& self, auto visit) {
    visit("time", self.time);
    visit("pattern", self.pattern);
    visit("offset", self.offset);
    visit("expected", self.expected);
    visit("actual", self.actual);
    visit("bits", self.bits);
  }
};

/// One round writes a pattern to all of the soak's memory and reads it back. This many rounds try every pattern.
inline constexpr int kRoundsPerCycle = 6;
inline constexpr std::size_t kMostFlipsListed = 1000;

/// One round, or the sum of many.
struct Soak {
  std::uint64_t bytes = 0;
  std::int64_t rounds = 0;
  double seconds = 0;
  std::uint64_t flippedBits = 0;  ///< all, however many flips are listed
  std::vector<Flip> flips;
  Sensors sensors;  ///< at the end

  static void eachField(auto& self, auto visit) {
    visit("bytes", self.bytes);
    visit("rounds", self.rounds);
    visit("seconds", self.seconds);
    visit("flipped_bits", self.flippedBits);
    visit("flips", self.flips);
    visit("sensors", self.sensors);
  }
};

}  // namespace gpuconform::doctor
