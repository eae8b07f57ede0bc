#include "src/doctor/cuda/soak.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace gpuconform::doctor {
namespace {

// Each chunk takes a product with this many rows, and as many columns as fit.
constexpr std::uint32_t kRows = 4096;
constexpr std::uint32_t kSumLength = 256;

// A sum is of 2⁸ products of four factors, so it stays within 2²⁴ and 2⁵³. Every order of adding is then exact.
constexpr std::uint32_t kLargestFloatFactor = 1 << 4;
constexpr std::uint32_t kLargestDoubleFactor = 1 << 11;

constexpr std::uint64_t kAllBits = ~std::uint64_t{0};

std::string timeNow() {
  const auto now = std::chrono::system_clock::now();
  const auto milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(now.time_since_epoch()).count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds / 1000), milliseconds % 1000);
}

std::vector<int> bitsIn(std::uint64_t word) {
  std::vector<int> bits;
  for (; word != 0; word &= word - 1) bits.push_back(std::countr_zero(word));
  return bits;
}

Pattern forChunk(Pattern pattern, std::size_t chunk) {
  // No two chunks are alike, which shows a write that lands in the wrong one.
  pattern.key = hashOf(pattern.key, chunk);
  pattern.matrix.v.key = hashOf(pattern.matrix.v.key, chunk);
  return pattern;
}

// An integrated GPU shares its memory with the system, which must be left room to run.
std::size_t bytesToTake() {
  CUdevice device = 0;
  int isIntegrated = 0;
  GPUCONFORM_CALL(cuCtxGetDevice, &device);
  GPUCONFORM_CALL(cuDeviceGetAttribute, &isIntegrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, device);
  const std::size_t free = freeBytes();
  const std::size_t forKernelsToLoad = std::min(256 * kMebibyte, free / 4);
  return free - std::max(forKernelsToLoad, isIntegrated != 0 ? free / 3 : free / 20);
}

}  // namespace

Soaker::Soaker()
    : blas_(Blas::isInstalled() ? std::optional(Blas()) : std::nullopt),
      chunkBytes_(std::clamp(std::bit_floor(freeBytes() / 32), kMebibyte, 256 * kMebibyte)),
      left_(sizeof(double) * kRows * kSumLength),
      right_(chunkBytes_ / kRows * kSumLength) {
  for (std::size_t count = std::max<std::size_t>(1, bytesToTake() / chunkBytes_); count > 0; --count) {
    chunks_.emplace_back(chunkBytes_);
  }
}

Soak Soaker::runRound() {
  using enum Pattern::Kind;
  const std::uint64_t key = hashOf(0, round_ / kRoundsPerCycle);
  switch (round_++ % (blas_ ? kRoundsPerCycle : 4)) {
    case 0:
      return tryWords("random", {kRandom, key});
    case 1:
      return tryWords("inverted", {kRandom, key, kAllBits});
    case 2:
      return tryWords("zeros", {kConstant});
    case 3:
      return tryWords("ones", {kConstant, 0, kAllBits});
    case 4:
      return tryProduct("float_gemm", kFloats, kLargestFloatFactor, key);
    default:
      return tryProduct("double_gemm", kDoubles, kLargestDoubleFactor, key);
  }
}

Soak Soaker::tryWords(const char* name, const Pattern& pattern) {
  for (std::size_t i = 0; i < chunks_.size(); ++i) kernels_.fill(chunks_[i], forChunk(pattern, i));
  for (std::size_t i = 0; i < chunks_.size(); ++i) kernels_.compare(chunks_[i], forChunk(pattern, i));
  return collect(name);
}

// (u pᵀ)(q vᵀ) = (p · q) u vᵀ: cuBLAS does all the work of a GEMM, and each element can be checked by a formula.
Soak Soaker::tryProduct(const char* name, Pattern::Kind kind, std::uint32_t largestFactor, std::uint64_t key) {
  const auto factors = [&](std::string_view letter) { return Factors{hashOf(key, letter), largestFactor}; };
  const Factors p = factors("p");
  const Factors q = factors("q");
  const Pattern right{.kind = kind, .matrix = {q, factors("v"), kSumLength}};
  Pattern product{.kind = kind, .matrix = {factors("u"), factors("v"), kRows, 0}};
  for (std::uint32_t i = 0; i < kSumLength; ++i) product.matrix.scale += std::uint64_t{p[i]} * q[i];

  const std::size_t columns = chunkBytes_ / kRows / (kind == Pattern::Kind::kFloats ? sizeof(float) : sizeof(double));
  kernels_.fill(left_, {.kind = kind, .matrix = {factors("u"), p, kRows}});
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    kernels_.fill(right_, forChunk(right, i));
    blas_->multiply(kind, kRows, static_cast<int>(columns), kSumLength, left_, right_, chunks_[i]);
  }
  for (std::size_t i = 0; i < chunks_.size(); ++i) kernels_.compare(chunks_[i], forChunk(product, i));
  return collect(name);
}

Soak Soaker::collect(const char* name) const {
  const PatternKernels::Mismatches mismatches = kernels_.takeMismatches();
  Soak round;
  round.bytes = chunks_.size() * chunkBytes_;
  round.rounds = 1;
  round.flippedBits = mismatches.bits;
  for (const auto& [address, expected, actual] : mismatches.first) {
    round.flips.push_back({timeNow(), name, offsetOf(address), fmt::format("{:#018x}", expected),
                           fmt::format("{:#018x}", actual), bitsIn(expected ^ actual)});
  }
  return round;
}

std::uint64_t Soaker::offsetOf(std::uint64_t address) const {
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    if (const std::uint64_t within = address - chunks_[i].address(); within < chunkBytes_) {
      return i * chunkBytes_ + within;
    }
  }
  throw StepFailed(Trouble::kWrongResult, "the device's list of flipped bits is itself corrupt");
}

}  // namespace gpuconform::doctor
