#pragma once

#include <deque>
#include <string>
#include <vector>

#include "gpuconform/worker/client.h"

namespace gpuconform {

/// A subject for one op and precision, and the worker that runs it.
struct Subject {
  SubjectInfo info;
  WorkerClient* worker;
};

/// The workers of a run, and those of their subjects that were asked for.
class Workers {
 public:
  /// Starts `commands`, or without any, the workers beside this program. Keeps the subjects that match one of `globs`,
  /// or all. Throws an InputError for a command that is no worker.
  Workers(const std::vector<std::string>& commands, const std::vector<std::string>& globs,
          const WorkerOptions& options);

  [[nodiscard]] const std::vector<Subject>& subjects() const { return subjects_; }

  /// Those that have any of the subjects.
  [[nodiscard]] std::vector<WorkerClient*> inUse() const;

  /// Why the built-in GPU subjects are missing, and how to get them; empty if they are not.
  [[nodiscard]] const std::string& whyNoGpuWorker() const { return whyNoGpuWorker_; }

 private:
  void startBuiltIn(const WorkerOptions& options);
  void start(const std::string& command, const WorkerOptions& options);

  SharedMemory memory_;
  std::deque<WorkerClient> clients_;
  std::vector<Subject> subjects_;
  std::string whyNoGpuWorker_;
};

}  // namespace gpuconform
