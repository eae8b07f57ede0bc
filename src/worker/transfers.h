#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "gpuconform/worker/device.h"

namespace gpuconform {

/// Moves bytes to and from a device. Waiting for a GPU costs more than a small copy, so copies queue up until the
/// staging memory is full or someone flushes. Host memory that a call names must stay as it is until then.
class Transfers {
 public:
  /// Gets one piece of a copy: where that starts on the device, and its bytes in the staging memory.
  using Piece = std::function<void(std::byte* place, std::span<std::byte> staged)>;

  /// Up to this size a call to the device costs more than the bytes.
  static constexpr std::size_t kSmallBytes = std::size_t{64} << 10;

  explicit Transfers(Device& device) : device_(device) {}

  [[nodiscard]] Device& device() const { return device_; }

  void write(std::span<std::byte> target, const std::byte* from);
  void read(std::span<std::byte> source, std::byte* to);

  /// Fills `target` with copies of `tile`, which has kSmallBytes.
  void repeat(std::span<std::byte> target, std::span<const std::byte> tile);
  void fill(std::span<std::byte> target, unsigned char value);

  /// Through the staging memory. `produce` is called at once, and `consume` at the latest by the next flush.
  void upload(std::span<std::byte> target, const Piece& produce);
  void download(std::span<std::byte> source, const Piece& consume);

  /// Whether fingerprint() works, and is faster than a download of so many bytes.
  [[nodiscard]] bool hashes(std::size_t bytes) const { return bytes > kSmallBytes && device_.canHash(); }

  /// `consume` is called at the latest by the next flush.
  void fingerprint(std::span<std::byte> source, const std::function<void(std::uint64_t)>& consume);

  /// The small copies in `copies` go to the device in one call. None may depend on another. Those that follow each
  /// other on the device become one, but only within the innermost call: no copy may span two allocations.
  void together(const std::function<void()>& copies);

  /// Waits for the device.
  void flush();

 private:
  using Copy = Device::Copy;

  [[nodiscard]] bool goesDirectly(std::size_t bytes) const { return bytes > kSmallBytes && device_.copiesAnywhere(); }
  std::span<std::byte> takeStaging(std::size_t wanted, const std::byte* alignedAs);
  void queue(Copy copy);
  void send();

  Device& device_;
  std::size_t used_ = 0;
  bool joinsCopies_ = false;
  std::vector<Copy> unsent_;
  bool isLastOpen_ = false;  // to the copy that follows it
  std::vector<std::function<void()>> pending_;
};

}  // namespace gpuconform
