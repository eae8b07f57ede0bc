#include "src/doctor/cuda/nvml.h"

#include <array>

#include "src/doctor/cuda/nvml_api.h"
#include "src/doctor/cuda/shared_library.h"

#define GPUCONFORM_NVML(name) nvmlFunction<decltype(nvml::name)>(#name)

namespace gpuconform::doctor {
namespace {

// Null unless NVML starts and has it.
template <class Function>
Function* nvmlFunction(const char* name) {
  static const SharedLibrary library("libnvidia-ml.so.1");
  static const auto start = library.find<decltype(nvml::nvmlInit_v2)>("nvmlInit_v2");
  static const bool hasStarted = start != nullptr && start() == 0;
  return hasStarted ? library.find<Function>(name) : nullptr;
}

// NVML answers through the last argument.
template <class Answer, class Function, class... Arguments>
std::optional<Answer> query(Function* function, Arguments... arguments) {
  Answer answer{};
  if (function == nullptr || function(arguments..., &answer) != 0) return std::nullopt;
  return answer;
}

std::vector<Throttle> throttlesIn(unsigned long long mask) {
  std::vector<Throttle> throttles;
  for (std::size_t bit = 0; bit < namesOf(Throttle{}).size(); ++bit) {
    if ((mask >> bit & 1) != 0) throttles.push_back(static_cast<Throttle>(bit));
  }
  return throttles;
}

}  // namespace

std::optional<std::string> driverRelease() {
  std::array<char, 80> release{};
  const auto get = GPUCONFORM_NVML(nvmlSystemGetDriverVersion);
  if (get == nullptr || get(release.data(), release.size()) != 0) return std::nullopt;
  return release.data();
}

std::optional<int> countInstalledGpus() { return query<unsigned>(GPUCONFORM_NVML(nvmlDeviceGetCount_v2)); }

Sensors readSensors(const std::string& pciAddress) {
  const auto device = query<nvml::Device>(GPUCONFORM_NVML(nvmlDeviceGetHandleByPciBusId_v2), pciAddress.c_str());
  if (!device) return {};
  const auto clock = [&](int which) {
    return query<unsigned>(GPUCONFORM_NVML(nvmlDeviceGetClockInfo), *device, which);
  };
  const auto errors = [&](int kind) {
    return query<unsigned long long>(GPUCONFORM_NVML(nvmlDeviceGetTotalEccErrors), *device, kind,
                                     nvml::kSinceDriverLoad);
  };
  const auto use = query<nvml::Utilization>(GPUCONFORM_NVML(nvmlDeviceGetUtilizationRates), *device);
  const auto memory = query<nvml::Memory>(GPUCONFORM_NVML(nvmlDeviceGetMemoryInfo), *device);
  const auto mask = query<unsigned long long>(GPUCONFORM_NVML(nvmlDeviceGetCurrentClocksThrottleReasons), *device);
  Sensors sensors;
  if (use) sensors.usePercent = use->gpu;
  if (memory) sensors.freeBytes = memory->free;
  if (mask) sensors.throttles = throttlesIn(*mask);
  sensors.celsius = query<unsigned>(GPUCONFORM_NVML(nvmlDeviceGetTemperature), *device, nvml::kGpuTemperature);
  sensors.clockMhz = clock(nvml::kSmClock);
  sensors.memoryClockMhz = clock(nvml::kMemoryClock);
  sensors.correctedErrors = errors(nvml::kCorrected);
  sensors.uncorrectedErrors = errors(nvml::kUncorrected);
  return sensors;
}

}  // namespace gpuconform::doctor
