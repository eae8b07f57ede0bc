#include "src/doctor/cuda/basic_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/doctor/cuda/gpu.h"

namespace gpuconform::doctor {
namespace {

using Words = std::vector<std::uint64_t>;

// Each check has its own, so that it cannot pass on what an earlier one left in memory.
Pattern patternFor(std::string_view check) { return {Pattern::Kind::kRandom, hashOf(0, check)}; }

Words wordsOf(const Pattern& pattern) {
  Words words(kMebibyte / sizeof(std::uint64_t));
  for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = pattern.word(i);
  return words;
}

void expectContents(const Buffer& buffer, const Words& expected) {
  Words actual(expected.size());
  synchronize();
  buffer.download(std::as_writable_bytes(std::span(actual)));
  const auto [wanted, found] = std::ranges::mismatch(expected, actual);
  if (wanted == expected.end()) return;
  throw StepFailed(Trouble::kWrongResult, fmt::format("word {} is {:#018x}, and should be {:#018x}",
                                                      wanted - expected.begin(), *found, *wanted));
}

}  // namespace

void checkAllocation() {
  std::size_t free = 0;
  std::size_t total = 0;
  GPUCONFORM_CALL(cuMemGetInfo, &free, &total);
  // With less, the libraries fail in ways that look like faults.
  const Buffer needed(std::min(1024 * kMebibyte, total / 4));
}

void checkCopies() {
  const Words words = wordsOf(patternFor("copy"));
  const Buffer first(kMebibyte);
  const Buffer second(kMebibyte);
  first.upload(std::as_bytes(std::span(words)));
  GPUCONFORM_CALL(cuMemcpyDtoD, second.address(), first.address(), kMebibyte);
  expectContents(second, words);
}

void checkLaunch() {
  const Pattern pattern = patternFor("launch");
  Words words = wordsOf(pattern);
  const PatternKernels kernels;
  const Buffer buffer(kMebibyte);
  kernels.fill(buffer, pattern);
  expectContents(buffer, words);

  constexpr std::size_t kFlippedWord = 98765;
  words[kFlippedWord] ^= std::uint64_t{1} << 43;
  buffer.upload(std::as_bytes(std::span(words)));
  kernels.compare(buffer, pattern);
  const auto [bits, found] = kernels.takeMismatches();
  if (bits != 1 || found.size() != 1 || found[0].address != buffer.address() + kFlippedWord * sizeof(std::uint64_t)) {
    throw StepFailed(Trouble::kWrongResult,
                     fmt::format("a kernel misplaces one flipped bit, or counts it as {}", bits));
  }
}

void checkPeerCopy(int from, int to) {
  const Words words = wordsOf(patternFor(fmt::format("from {} to {}", from, to)));
  CUcontext sourceContext = useDevice(from);
  const Buffer source(kMebibyte);
  source.upload(std::as_bytes(std::span(words)));
  synchronize();

  CUcontext targetContext = useDevice(to);
  const Buffer target(kMebibyte);
  // A refusal is no fault: the driver then copies through the host, as it would for any program.
  GPUCONFORM_SYMBOL(driverLibrary(), cuCtxEnablePeerAccess)(sourceContext, 0);
  GPUCONFORM_CALL(cuMemcpyPeer, target.address(), targetContext, source.address(), sourceContext, kMebibyte);
  expectContents(target, words);
}

}  // namespace gpuconform::doctor
