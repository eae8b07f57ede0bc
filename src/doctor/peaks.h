#pragma once

#include "src/doctor/facts.h"

namespace gpuconform::doctor {

/// The most that a device can do at its nominal clocks. A rate is left out rather than guessed.
Rates peaksOf(const DeviceAttributes& device);

/// A measured rate beside its peak.
struct Gauge {
  std::string_view name;
  std::string_view unit;
  double perUnit;
  double rate;
  std::optional<double> peak;
  double leastShare;  ///< of the peak, below which the device is slow

  [[nodiscard]] bool isSlow() const { return peak && rate < leastShare * *peak; }

  /// "2913 GB/s, 87% of 3352".
  [[nodiscard]] std::string text() const;
};

/// One for each rate that was measured.
std::vector<Gauge> gaugesOf(const Rates& measured, const Rates& peaks);

}  // namespace gpuconform::doctor
