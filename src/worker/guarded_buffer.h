#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "gpuconform/ops/op.h"
#include "src/worker/transfers.h"

namespace gpuconform {

/// A subject did something that it must not, whatever its result.
struct Violation {
  std::string cause;  ///< "stray_write" or "input_changed"
  std::string reason;
};

/// A buffer on a device, between two bands of poison, or with one end against an unmapped page.
class GuardedBuffer {
 public:
  /// What the buffer holds when a subject gets it. All ones are NaN as a float or a double, and -1 as an integer.
  /// Dirt is a large finite number in every type.
  enum class Content : std::uint8_t { kImage, kPoison, kAllOnes, kDirt };

  /// `image` must stay valid. finish() holds an input to it, and downloads an output into it.
  GuardedBuffer(Transfers& transfers, std::string name, std::span<std::byte> image, bool isOutput, Precision poison,
                Fence fence, Content content = Content::kImage);

  /// Scratch memory, full of ones unless the stresses say otherwise.
  GuardedBuffer(Transfers& transfers, std::size_t bytes, Stresses stresses = {});

  [[nodiscard]] std::byte* data() const { return payload_.data(); }
  [[nodiscard]] std::span<std::byte> payload() const { return payload_; }
  [[nodiscard]] std::span<std::byte> image() const { return image_; }
  [[nodiscard]] bool startsFromImage() const { return content_ == Content::kImage; }

  /// Makes it ready for another run. An input without a violation is ready as it is.
  void reset();

  /// For an output, before its first run. Returns whether reset() will do without the image from now on, so that the
  /// image can go on holding the last result.
  bool keepOnDevice();

  /// violation() tells the outcome once the transfers are flushed, and again after followUp() if that returns true.
  /// `ofImage` is the fingerprint of an output's image, which is then downloaded only if it differs.
  void finish(std::optional<std::uint64_t> ofImage = {});
  bool followUp();
  [[nodiscard]] const std::optional<Violation>& violation() const { return violation_; }

 private:
  enum class Use : std::uint8_t { kInput, kOutput, kScratch };
  using Describe = Violation (*)(const std::string& name, std::size_t changedByte);

  void allocate(std::size_t bytes, Fence fence);
  void load();
  void readBack();
  void expectIntact(std::span<std::byte> stretch, const std::byte* original, Describe describe);

  Transfers& transfers_;
  std::string name_;
  Use use_;
  Content content_;
  std::span<std::byte> image_;
  std::span<const std::byte> poison_;
  Device::Block block_;
  Device::Block original_ = {};  // what an output held before
  std::optional<std::uint64_t> fingerprintOfInput_;
  bool differsFromImage_ = false;
  std::span<std::byte> front_, payload_, back_;  // on the device
  std::optional<Violation> violation_;
};

}  // namespace gpuconform
