#pragma once

#include <filesystem>
#include <memory>

#include "src/doctor/facts.h"
#include "src/engine/process.h"

namespace gpuconform::doctor {

/// A running gpuconform-cuda-examiner. It touches CUDA in our place, so a GPU that hangs or crashes takes only it
/// along. Each function throws StepFailed.
class Examiner {
 public:
  /// `patience` is for each step.
  Examiner(const std::filesystem::path& program, Seconds patience);

  ToolkitFacts toolkit();
  DriverFacts driver();
  int countDevices();

  DeviceAttributes attributes(int device);
  Sensors sensors(int device);
  std::uint64_t freeBytes(int device);

  /// "allocate", "copy", "launch", or "peer_copy" to `peer`.
  void check(const std::string& name, int device, int peer = 0);
  Speed speed(int device);
  Soak soakRound(int device);

 private:
  template <class Result>
  Result ask(const std::string& step, int device = 0, int peer = 0);
  [[noreturn]] void abandon(Trouble trouble, const std::string& why);

  std::unique_ptr<Process> process_;
  Seconds patience_;
};

}  // namespace gpuconform::doctor
