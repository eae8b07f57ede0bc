// An NVML that, like many real ones, lacks some functions and refuses others.

#include <cstdio>

#include "settings.h"
#include "src/doctor/cuda/nvml_api.h"

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's
namespace gpuconform::doctor::nvml {

using namespace stand_in;

constexpr int kNotSupported = 3;

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* /*address*/, Device* /*device*/) { return 0; }
int nvmlDeviceGetClockInfo(Device /*device*/, int /*clock*/, unsigned* /*mhz*/) { return kNotSupported; }

int nvmlSystemGetDriverVersion(char* version, unsigned length) {
  std::snprintf(version, length, "1.2.3");
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = installedGpus();
  return 0;
}

int nvmlDeviceGetMemoryInfo(Device /*device*/, Memory* memory) {
  memory->free = kMemoryBytes - takenBytes();
  return 0;
}

int nvmlDeviceGetTemperature(Device /*device*/, int /*sensor*/, unsigned* celsius) {
  *celsius = 41;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(Device /*device*/, unsigned long long* mask) {
  *mask = setting("THROTTLES", 0);
  return 0;
}

}  // namespace gpuconform::doctor::nvml
// NOLINTEND(readability-identifier-naming)
