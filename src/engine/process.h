#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>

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

/// A shell command in a process group of its own, which ends with this object, or with us on a signal.
class Process {
 public:
  /// With `echoes`, what the process prints is passed on to our standard error.
  Process(const std::string& command, int memoryDescriptor, bool echoes);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Sends `request`, which may be empty, and returns the next line. Throws WorkerLost.
  std::string exchange(std::string_view request, Seconds timeout);

  /// The end of what it printed since the last request.
  std::string lastWords();

 private:
  bool readOutput();
  [[nodiscard]] bool hasDied(bool awaitsGreeting) const;
  std::string awaitEnd(Seconds patience);

  std::optional<Descriptor> socket_;
  std::optional<Descriptor> output_;
  pid_t id_ = 0;
  bool echoes_;
  bool isDetached_ = false;
  std::string received_;
  std::string printed_;
};

}  // namespace gpuconform
