#pragma once

#include <stdexcept>

#include "gpuconform/ops/trace.h"

namespace gpuconform {

/// This device, driver or user may not use a probe. The run goes on without it.
class ProbeUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Watches a device while a subject runs. The device is idle at both calls.
class Probe {
 public:
  virtual ~Probe() = default;

  virtual void start() = 0;

  /// Adds what happened since start(). Also called after a subject has thrown.
  virtual void stop(Trace& trace) = 0;
};

}  // namespace gpuconform
