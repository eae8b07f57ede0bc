#pragma once

#include <chrono>
#include <cstdio>
#include <functional>
#include <string>

#include "gpuconform/ops/layout.h"

namespace gpuconform {

/// A bar that is redrawn in place on a terminal. A log gets a line now and then: after a second, and later each minute.
class ProgressBar {
 public:
  using Clock = std::chrono::steady_clock;

  explicit ProgressBar(std::FILE* stream);

  void draw(Index done, Index total, Index failed, Clock::time_point now = Clock::now());
  void draw(Index done, Index total, const std::function<std::string()>& describe,
            Clock::time_point now = Clock::now());

  /// Makes room for other output.
  void erase();

 private:
  std::FILE* stream_;
  bool isTerminal_;
  Clock::duration pause_;
  Clock::time_point lastDrawn_;
};

}  // namespace gpuconform
