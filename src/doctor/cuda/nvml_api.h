#pragma once

// The part of NVML that the examiner uses. Some toolkits have no nvml.h. Its enums are ints, and 0 is success.

namespace gpuconform::doctor::nvml {

using Device = struct OpaqueDevice*;

struct Utilization {
  unsigned gpu;
  unsigned memory;
};

struct Memory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

inline constexpr int kGpuTemperature = 0;
inline constexpr int kSmClock = 1;
inline constexpr int kMemoryClock = 2;
inline constexpr int kCorrected = 0;
inline constexpr int kUncorrected = 1;
inline constexpr int kSinceDriverLoad = 0;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int nvmlInit_v2();
int nvmlSystemGetDriverVersion(char* version, unsigned length);
int nvmlDeviceGetCount_v2(unsigned* count);
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Device* device);
int nvmlDeviceGetUtilizationRates(Device device, Utilization* utilization);
int nvmlDeviceGetMemoryInfo(Device device, Memory* memory);
int nvmlDeviceGetTemperature(Device device, int sensor, unsigned* celsius);
int nvmlDeviceGetClockInfo(Device device, int clock, unsigned* mhz);
int nvmlDeviceGetCurrentClocksThrottleReasons(Device device, unsigned long long* mask);
int nvmlDeviceGetTotalEccErrors(Device device, int kind, int period, unsigned long long* count);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace gpuconform::doctor::nvml
