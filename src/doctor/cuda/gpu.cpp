#include "src/doctor/cuda/gpu.h"

#include <algorithm>
#include <array>

/// patterns.cu as a fat binary.
extern "C" const std::byte kPatternKernels[];

namespace gpuconform::doctor {

Buffer::Buffer(std::size_t bytes) : bytes_(bytes) { GPUCONFORM_CALL(cuMemAlloc, &address_, bytes); }

Buffer::~Buffer() { free_(address_); }

void Buffer::upload(std::span<const std::byte> from) const {
  GPUCONFORM_CALL(cuMemcpyHtoD, address_, from.data(), from.size());
}

void Buffer::download(std::span<std::byte> to, std::size_t offset) const {
  GPUCONFORM_CALL(cuMemcpyDtoH, to.data(), address_ + offset, to.size());
}

CUcontext useDevice(int ordinal) {
  CUcontext context = nullptr;
  GPUCONFORM_CALL(cuDevicePrimaryCtxRetain, &context, deviceNumbered(ordinal));
  GPUCONFORM_CALL(cuCtxSetCurrent, context);
  return context;
}

std::size_t freeBytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  GPUCONFORM_CALL(cuMemGetInfo, &free, &total);
  return free;
}

void synchronize() { GPUCONFORM_CALL(cuCtxSynchronize); }

PatternKernels::PatternKernels() {
  CUmodule kernels = nullptr;
  GPUCONFORM_CALL(cuModuleLoadData, &kernels, kPatternKernels);
  GPUCONFORM_CALL(cuModuleGetFunction, &fill_, kernels, "fill");
  GPUCONFORM_CALL(cuModuleGetFunction, &compare_, kernels, "compare");
  clearLog();
}

PatternKernels::Mismatches PatternKernels::takeMismatches() const {
  synchronize();
  MismatchCounts counts{};
  log_.download(std::as_writable_bytes(std::span(&counts, 1)));
  std::vector<Mismatch> first(std::min<std::size_t>(counts.words, kMostFlipsListed));
  if (!first.empty()) log_.download(std::as_writable_bytes(std::span(first)), sizeof counts);
  std::ranges::sort(first, {}, &Mismatch::address);
  clearLog();
  return {counts.bits, first};
}

void PatternKernels::launch(CUfunction kernel, const Buffer& buffer, const Pattern& pattern) const {
  constexpr unsigned kBlocks = 4096;
  constexpr unsigned kThreads = 256;
  PatternJob job{buffer.address(), static_cast<std::uint32_t>(buffer.bytes() / sizeof(std::uint64_t)), pattern,
                 log_.address(), kMostFlipsListed};
  std::array<void*, 1> arguments = {&job};
  GPUCONFORM_CALL(cuLaunchKernel, kernel, kBlocks, 1, 1, kThreads, 1, 1, 0, nullptr, arguments.data(), nullptr);
}

void PatternKernels::clearLog() const {
  const MismatchCounts none{};
  log_.upload(std::as_bytes(std::span(&none, 1)));
}

}  // namespace gpuconform::doctor
