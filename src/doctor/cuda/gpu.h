#pragma once

#include <span>

#include "src/doctor/cuda/driver.h"
#include "src/doctor/cuda/patterns.h"

namespace gpuconform::doctor {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

/// Memory of the current device.
class Buffer {
 public:
  explicit Buffer(std::size_t bytes);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  [[nodiscard]] CUdeviceptr address() const { return address_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Both wait for earlier work.
  void upload(std::span<const std::byte> from) const;
  void download(std::span<std::byte> to, std::size_t offset = 0) const;

 private:
  decltype(&cuMemFree) free_ = GPUCONFORM_SYMBOL(driverLibrary(), cuMemFree);
  CUdeviceptr address_ = 0;
  std::size_t bytes_;
};

/// Makes a device the current one. Its context, which cuBLAS shares, lasts as long as the process.
CUcontext useDevice(int ordinal);

std::size_t freeBytes();
void synchronize();

/// Writes patterns to buffers of the current device and checks them, without waiting for either.
class PatternKernels {
 public:
  struct Mismatches {
    std::uint64_t bits;
    std::vector<Mismatch> first;  ///< by address
  };

  PatternKernels();

  void fill(const Buffer& buffer, const Pattern& pattern) const { launch(fill_, buffer, pattern); }
  void compare(const Buffer& buffer, const Pattern& pattern) const { launch(compare_, buffer, pattern); }

  /// Waits, and returns what `compare` has found since the last call.
  [[nodiscard]] Mismatches takeMismatches() const;

 private:
  void launch(CUfunction kernel, const Buffer& buffer, const Pattern& pattern) const;
  void clearLog() const;

  CUfunction fill_ = nullptr;
  CUfunction compare_ = nullptr;
  Buffer log_{sizeof(MismatchCounts) + kMostFlipsListed * sizeof(Mismatch)};
};

}  // namespace gpuconform::doctor
