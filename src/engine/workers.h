#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "src/engine/crew.h"

namespace gpuconform {

/// A subject for one op and precision, and the worker that runs it.
struct Subject {
  SubjectInfo info;
  WorkerClient* worker;
  Manner manner = {};

  [[nodiscard]] bool takesOpAndType(const Case& anyCase) const {
    return info.precision == precisionOf(anyCase) && info.op == opNameOf(anyCase);
  }

  /// Whether it also lists the features of the case, and its worker knows the input family.
  [[nodiscard]] bool takes(const Case& anyCase) const;

  /// Whether --subject `glob` asks for it.
  [[nodiscard]] bool answersTo(const std::string& glob) const;
};

/// The workers of a run, and those of their subjects that were asked for.
class Workers {
 public:
  /// Starts `commands`, or without any, the workers beside this program. Keeps the subjects that match one of `globs`,
  /// or all. Throws an InputError for a command that is no worker.
  Workers(const std::vector<std::string>& commands, const std::vector<std::string>& globs,
          const WorkerOptions& options);

  [[nodiscard]] const std::vector<Subject>& subjects() const { return subjects_; }

  void keepOnly(const std::function<bool(const SubjectInfo&)>& isWanted);

  void setManner(const Manner& manner);

  /// Those of every worker, asked for or not.
  [[nodiscard]] const std::vector<Subject>& offered() const { return offered_; }

  /// Those that have any of the subjects.
  [[nodiscard]] std::vector<WorkerClient*> inUse() const;

  /// Starts each GPU worker in use once more for every further device that it sees. They must be on device 0.
  void addOtherDevices();

  /// Those in use, and their copies on other devices.
  [[nodiscard]] std::vector<WorkerClient*> onEveryDevice() const;

  /// The workers in use, by device. Opens them.
  [[nodiscard]] std::vector<Crew> crews() const;

  /// Why the built-in GPU subjects are missing, and how to get them; empty if they are not.
  [[nodiscard]] const std::string& whyNoGpuWorker() const { return whyNoGpuWorker_; }

 private:
  void startBuiltIn(const WorkerOptions& options);
  void start(const std::string& command, const WorkerOptions& options);

  std::deque<OwnWorker> clients_;
  std::vector<std::pair<const WorkerClient*, WorkerClient*>> onOtherDevices_;  // a worker, and a copy of it
  std::vector<Subject> offered_;
  std::vector<Subject> subjects_;
  std::string whyNoGpuWorker_;
};

}  // namespace gpuconform
