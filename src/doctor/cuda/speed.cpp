#include "src/doctor/cuda/speed.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

#include "src/doctor/cuda/blas.h"
#include "src/doctor/cuda/nvml.h"

namespace gpuconform::doctor {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// The best of many batches: the first ones run at idle clocks, and any may share the device with another process.
// `whileBusy` is called in a last batch, which is not timed.
double callsPerSecond(const std::function<void()>& start, const std::function<void()>& whileBusy) {
  start();  // loads the kernel
  synchronize();
  double best = 0;
  int batch = 1;
  for (const auto end = Clock::now() + 250ms; Clock::now() < end;) {
    const auto begun = Clock::now();
    for (int i = 0; i < batch; ++i) start();
    synchronize();
    const std::chrono::duration<double> taken = Clock::now() - begun;
    best = std::max(best, batch / taken.count());
    if (taken < 10ms) batch *= 2;
  }
  for (int i = 0; i < batch; ++i) start();
  whileBusy();
  synchronize();
  return best;
}

}  // namespace

Speed measureSpeed(const std::string& pciAddress) {
  // Larger than any L2, and enough for 4096 × 4096 doubles.
  const std::size_t bytes = std::clamp(std::bit_floor(freeBytes() / 4), kMebibyte, 256 * kMebibyte);
  const auto order = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::sqrt(bytes / sizeof(double)))));
  const PatternKernels kernels;
  const Buffer a(bytes);
  const Buffer b(bytes);
  const Buffer c(bytes);

  Speed speed;
  const auto readUnderLoad = [&] { speed.underLoad = readSensors(pciAddress); };
  kernels.fill(a, {Pattern::Kind::kRandom});
  const auto copy = [&] { GPUCONFORM_CALL(cuMemcpyDtoD, c.address(), a.address(), bytes); };
  speed.rates.bytes = 2.0 * bytes * callsPerSecond(copy, readUnderLoad);
  if (!Blas::isInstalled()) return speed;

  const Blas blas;
  const auto rateOf = [&](Pattern::Kind kind) {
    // Zeros would draw less power than real work does.
    const Pattern numbers{.kind = kind, .matrix = {{1, 4096}, {2, 4096}, static_cast<std::uint32_t>(order)}};
    kernels.fill(a, numbers);
    kernels.fill(b, numbers);
    const auto multiply = [&] { blas.multiply(kind, order, order, order, a, b, c); };
    return 2 * std::pow(order, 3) * callsPerSecond(multiply, readUnderLoad);
  };
  speed.rates.doubleOperations = rateOf(Pattern::Kind::kDoubles);
  // Last, so that the sensors show it: on most GPUs it is the heaviest load.
  speed.rates.floatOperations = rateOf(Pattern::Kind::kFloats);
  return speed;
}

}  // namespace gpuconform::doctor
