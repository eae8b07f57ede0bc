#include "src/doctor/peaks.h"

#include <fmt/format.h>

#include <map>

namespace gpuconform::doctor {
namespace {

// Float multiply-adds per clock and multiprocessor, by compute capability. No attribute gives them.
std::optional<int> floatLanesOf(int capability) {
  static const std::map<int, int> kLanes = {{50, 128},  {52, 128},  {53, 128},  {60, 64},   {61, 128},
                                            {62, 128},  {70, 64},   {72, 64},   {75, 64},   {80, 64},
                                            {86, 128},  {87, 128},  {89, 128},  {90, 128},  {100, 128},
                                            {101, 128}, {103, 128}, {110, 128}, {120, 128}, {121, 128}};
  return kLanes.contains(capability) ? std::optional(kLanes.at(capability)) : std::nullopt;
}

}  // namespace

Rates peaksOf(const DeviceAttributes& device) {
  Rates peaks;
  // Two transfers a clock. An integrated GPU's attributes do not describe the bus that it shares with the CPU.
  const double bytes = 2e6 * device.memoryClockMhz * device.busBits / 8;
  if (bytes > 0 && !device.isIntegrated) peaks.bytes = bytes;

  const int capability = 10 * device.computeCapability.major + device.computeCapability.minor;
  const double floats = 2e6 * device.clockMhz * device.multiprocessors * floatLanesOf(capability).value_or(0);
  if (floats > 0) peaks.floatOperations = floats;

  // On these two, cuBLAS multiplies doubles on tensor cores, at twice the rate of the plain units.
  const int tensorGain = capability == 80 || capability == 90 ? 2 : 1;
  if (floats > 0 && device.floatsPerDouble > 0) peaks.doubleOperations = floats / device.floatsPerDouble * tensorGain;
  return peaks;
}

std::string Gauge::text() const {
  const std::string measured = fmt::format("{:.4g} {}", rate / perUnit, unit);
  if (!peak) return measured + ", peak unknown";
  return fmt::format("{}, {:.0f}% of {:.4g}", measured, 100 * rate / *peak, *peak / perUnit);
}

std::vector<Gauge> gaugesOf(const Rates& measured, const Rates& peaks) {
  // A healthy GPU with a low power limit cannot hold its nominal clock through a GEMM, so that limit is the looser one.
  constexpr double kLeastOfBandwidth = 0.5;
  constexpr double kLeastOfArithmetic = 0.3;
  std::vector<Gauge> gauges;
  if (measured.bytes) gauges.push_back({"memory copy", "GB/s", 1e9, *measured.bytes, peaks.bytes, kLeastOfBandwidth});
  if (const auto rate = measured.floatOperations) {
    gauges.push_back({"float GEMM", "TFLOP/s", 1e12, *rate, peaks.floatOperations, kLeastOfArithmetic});
  }
  if (const auto rate = measured.doubleOperations) {
    gauges.push_back({"double GEMM", "TFLOP/s", 1e12, *rate, peaks.doubleOperations, kLeastOfArithmetic});
  }
  return gauges;
}

}  // namespace gpuconform::doctor
