#pragma once

#include <mutex>
#include <shared_mutex>

namespace gpuconform {

/// Lets requests use a device together, or one of them alone.
class DeviceGate {
 public:
  /// Calls `work`, with nobody else inside if `isExclusive`.
  template <class Work>
  auto pass(bool isExclusive, const Work& work) {
    // All queue up first, or one that waits to be alone would never find the device free.
    std::unique_lock queued(queue_);
    if (isExclusive) {
      const std::scoped_lock alone(device_);
      return work();
    }
    const std::shared_lock together(device_);
    queued.unlock();
    return work();
  }

 private:
  std::mutex queue_;
  std::shared_mutex device_;
};

}  // namespace gpuconform
