#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "gpuconform/worker/device.h"

namespace gpuconform {

/// Copies to and from a device through its staging memory. Waiting for a GPU costs more than a small copy, so copies
/// queue up until the staging memory is full or someone flushes.
class Transfers {
 public:
  /// Gets one piece of a copy: where that starts on the device, and its bytes in the staging memory.
  using Piece = std::function<void(std::byte* place, std::span<std::byte> staged)>;

  explicit Transfers(Device& device) : device_(device) {}

  [[nodiscard]] Device& device() const { return device_; }

  /// `produce` is called at once.
  void upload(std::span<std::byte> target, const Piece& produce);

  /// `consume` is called at the latest by the next flush.
  void download(std::span<std::byte> source, const Piece& consume);

  /// Waits for the device.
  void flush();

 private:
  std::span<std::byte> takeStaging(std::size_t wanted);

  Device& device_;
  std::size_t used_ = 0;
  std::vector<std::function<void()>> pending_;
};

}  // namespace gpuconform
