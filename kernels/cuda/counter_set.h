#pragma once

#include <cupti_profiler_host.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gpuconform/kernels/cuda/status.h"

namespace gpuconform {

/// One of CUPTI's opaque blocks of data.
using CuptiImage = std::vector<std::uint8_t>;

/// Some counters of one kind of chip: how to collect them, and what the collected data says. It needs no GPU.
class CounterSet {
 public:
  /// Throws ProbeUnavailable, with the nearest name, for one that the chip does not have.
  CounterSet(const char* chip, const std::uint8_t* availability, std::vector<std::string> names);

  /// The names that were asked for, and last that of a launch's duration.
  [[nodiscard]] std::vector<const char*> collected() const;
  [[nodiscard]] const CuptiImage& configuration() const { return configuration_; }

  /// Over all launches. A counter without a value, such as a ratio of zeros, is left out.
  [[nodiscard]] std::map<std::string, double> evaluate(const CuptiImage& data, std::size_t launches) const;

 private:
  Owned<CUpti_Profiler_Host_Object*> host_;
  std::vector<std::string> names_;
  CuptiImage configuration_;
};

}  // namespace gpuconform
