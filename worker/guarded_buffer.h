#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "gpuconform/ops/op.h"
#include "gpuconform/worker/device.h"

namespace gpuconform {

/// A subject did something that it must not, whatever its result.
struct Violation {
  std::string cause;  ///< "stray_write" or "input_changed"
  std::string reason;
};

/// A buffer on a device, between two bands of poison, or with one end against an unmapped page.
class GuardedBuffer {
 public:
  /// Uploads `image`, which must stay valid. finish() holds an input to it, and downloads an output into it.
  GuardedBuffer(Device& device, std::string name, std::span<std::byte> image, bool isOutput, Precision poison,
                Fence fence);

  /// Scratch memory, filled with bits that are NaN as a float or a double, and -1 as an integer.
  GuardedBuffer(Device& device, std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return data_; }

  std::optional<Violation> finish();

 private:
  // A stretch of the buffer, and the host bytes that belong there.
  struct Part {
    std::byte* place;
    std::span<std::byte> image;
  };

  void allocate(std::size_t bytes, Precision poison, Fence fence);
  void upload();

  // Moves neighbouring parts through the staging area together: for a small buffer, that is one transfer.
  // `exchange(part, offset in the part, staged bytes)` runs before each upload, or after each download.
  template <class Exchange>
  void transfer(bool isUpload, Exchange exchange);

  Device& device_;
  std::string name_;
  bool isOutput_;
  Device::Block block_;
  std::byte* data_ = nullptr;
  std::array<Part, 3> parts_;  // the front guard, the payload (empty for scratch), the back guard
};

}  // namespace gpuconform
