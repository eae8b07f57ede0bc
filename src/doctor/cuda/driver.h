#pragma once

#include <cuda.h>

#include "src/doctor/cuda/shared_library.h"
#include "src/doctor/facts.h"

/// Calls a function of the driver, and throws StepFailed unless it succeeds.
#define GPUCONFORM_CALL(name, ...) checkDriver(GPUCONFORM_SYMBOL(driverLibrary(), name)(__VA_ARGS__), #name)

// The examiner uses the driver's API, because the runtime refuses to say anything about a driver that is too old.

namespace gpuconform::doctor {

/// Throws StepFailed if it does not load.
const SharedLibrary& driverLibrary();

void checkDriver(CUresult status, const char* function);

/// From CUDA's 13010 for 13.1.
inline Version cudaVersionOf(int number) { return {number / 1000, number % 1000 / 10}; }

/// Works on a driver that cannot be started.
DriverFacts describeDriver();

/// Starts the driver.
int countDevices();

CUdevice deviceNumbered(int ordinal);

}  // namespace gpuconform::doctor
