#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuconform/ops/op.h"
#include "gpuconform/worker/transfers.h"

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
  GuardedBuffer(Transfers& transfers, std::string name, std::span<std::byte> image, bool isOutput, Precision poison,
                Fence fence);

  /// Scratch memory, filled with bits that are NaN as a float or a double, and -1 as an integer.
  GuardedBuffer(Transfers& transfers, std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return parts_[1].place; }

  /// violation() tells the outcome once the transfers are flushed.
  void finish();
  [[nodiscard]] const std::optional<Violation>& violation() const { return violation_; }

 private:
  // A stretch of the buffer, and the host bytes that belong there.
  struct Part {
    std::byte* place;
    std::span<std::byte> image;
  };
  using Exchange = void (GuardedBuffer::*)(const Part& part, std::size_t offset, std::span<std::byte> staged);

  void allocate(std::size_t bytes, Precision poison, Fence fence);
  void transfer(void (Transfers::*direction)(std::span<std::byte>, const Transfers::Piece&), Exchange exchange);
  void stage(const Part& part, std::size_t offset, std::span<std::byte> staged);
  void inspect(const Part& part, std::size_t offset, std::span<std::byte> staged);

  Transfers& transfers_;
  std::string name_;
  bool isOutput_;
  Device::Block block_;
  std::array<Part, 3> parts_;  // the front guard, the payload (empty for scratch), the back guard
  std::optional<Violation> violation_;
};

}  // namespace gpuconform
