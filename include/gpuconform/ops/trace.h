#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gpuconform {

/// What a device was seen to do during one run of a subject.
struct Trace {
  struct Kernel {
    std::string name;
    std::int64_t launches = 0;
    double seconds = 0;  ///< on the device, over all launches
  };

  std::vector<Kernel> kernels;             ///< in the order of their first launch
  std::map<std::string, double> counters;  ///< hardware counters, over all launches
};

}  // namespace gpuconform
