#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "src/worker/shared_memory.h"

namespace gpuconform {

using Seconds = std::chrono::duration<double>;

/// A worker has died, hangs, or broke the protocol. It cannot be used again.
class WorkerLost : public std::runtime_error {
 public:
  explicit WorkerLost(const std::string& what, bool isTimeout = false)
      : std::runtime_error(what), timedOut(isTimeout) {}

  bool timedOut;
  std::string complaint;  ///< the traceback of a script that failed before its greeting
};

/// A shell command in a process group of its own, which ends with this object, with the thread that made it, or with us
/// on a signal. It has one lane for each shared memory. Each lane has a socket, and is for one thread at a time.
class Process {
 public:
  /// With `echoes`, what the process prints is passed on to our standard error.
  Process(const std::string& command, const std::vector<int>& memoryDescriptors, bool echoes);
  Process(const std::string& command, int memoryDescriptor, bool echoes)
      : Process(command, std::vector{memoryDescriptor}, echoes) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Sends `request`, which may be empty, and returns the next line. Throws WorkerLost.
  /// With `onProgress`, marks of progress may come first, and each starts the timeout anew.
  std::string exchange(std::string_view request, Seconds timeout, std::size_t lane = 0,
                       const std::function<void()>& onProgress = {});

  /// The end of what it printed since the last request.
  std::string lastWords();

  /// Kills it now, and waits for that. Every lane then finds it lost.
  void end();

 private:
  struct Lane {
    explicit Lane(int descriptor) : socket(descriptor) {}

    Descriptor socket;
    std::string received;
  };

  bool readOutput(bool forgetsIt = false);
  [[nodiscard]] bool hasDied(bool awaitsGreeting) const;
  std::string awaitEnd(Seconds patience);

  std::deque<Lane> lanes_;
  std::optional<Descriptor> output_;
  pid_t id_ = 0;
  bool echoes_;
  std::atomic<bool> isDetached_ = false;
  std::atomic<bool> isOutputOver_ = false;
  std::mutex printing_;
  std::string printed_;
};

}  // namespace gpuconform
