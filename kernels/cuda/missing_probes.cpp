// Takes the place of the probes that the toolkit has no headers for.

#include "kernels/cuda/counter_reader.h"
#include "kernels/cuda/kernel_tracer.h"

namespace gpuconform {

#ifndef GPUCONFORM_CUPTI_FOLDER
std::unique_ptr<Probe> makeKernelTracer() {
  throw ProbeUnavailable("the worker was built without CUPTI; install this part of the CUDA Toolkit, and build again");
}
#endif

std::unique_ptr<Probe> makeCounterReader(const std::vector<std::string>& /*names*/) {
  throw ProbeUnavailable(
      "the worker was built without CUPTI's range profiler; install CUDA 12.8 or later with CUPTI, and build again");
}

}  // namespace gpuconform
