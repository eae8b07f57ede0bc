#pragma once

#include <sys/types.h>

#include <functional>
#include <thread>

// What happens when a signal ends the client. A terminal's Ctrl-C reaches our process group only, so we pass it on.

namespace gpuconform {

/// From now on, a signal that ends this process kills that process group too.
void killGroupOnSignal(pid_t group);
void forgetGroup(pid_t group);

/// While one exists, a signal that asks this process to stop first runs `action`, on a thread of its own. The workers
/// live until it returns. A later signal, or ten seconds, cut it short.
class OnInterruption {
 public:
  explicit OnInterruption(std::function<void(int signal)> action);
  OnInterruption(const OnInterruption&) = delete;
  OnInterruption& operator=(const OnInterruption&) = delete;
  ~OnInterruption();

 private:
  std::jthread watcher_;
};

/// Kills the process groups, and ends this process by `signal`.
[[noreturn]] void dieOf(int signal);

/// Does not return once another thread is in dieOf(), so that the workers which that kills are not replaced.
void dieIfDying();

/// Lets a write beyond the limit on file sizes fail with an error, where it would end this process without a word.
void surviveFileSizeLimit();

}  // namespace gpuconform
