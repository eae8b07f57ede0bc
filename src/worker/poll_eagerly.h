#pragma once

#include <poll.h>
#include <sched.h>

#include <chrono>
#include <span>

namespace gpuconform {

/// poll(), but awake for the first millisecond. Most answers come within that, and waking a sleeping core can take
/// longer than a small case does.
inline void pollEagerly(std::span<pollfd> watched, int timeoutMilliseconds) {
  const auto sleepAt = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  while (std::chrono::steady_clock::now() < sleepAt) {
    if (poll(watched.data(), watched.size(), 0) != 0) return;
    sched_yield();
  }
  poll(watched.data(), watched.size(), timeoutMilliseconds);
}

}  // namespace gpuconform
