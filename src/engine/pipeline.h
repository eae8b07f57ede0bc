#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "src/engine/crew.h"
#include "src/engine/engine.h"
#include "src/engine/schedule.h"

namespace gpuconform {

/// A subject on a case.
struct Task {
  const Subject* subject;
  const Case* anyCase;

  bool operator==(const Task&) const = default;
};

/// Works through tasks on threads of its own: references are computed ahead, and all crews work at once.
/// Neighbours in the list with the same case share its reference.
class Pipeline {
 public:
  /// Starts at once. Nobody else may use the workers until it is destroyed.
  Pipeline(Engine& engine, std::vector<Crew> crews, std::vector<Task> tasks);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  /// Waits for the tasks that are under way, and drops the others.
  ~Pipeline();

  [[nodiscard]] bool isNext(const Task& task) const { return nextTask_ < tasks_.size() && tasks_[nextTask_] == task; }

  /// Waits for the next task, and returns its verdicts on every device. Rethrows what stopped a thread.
  std::vector<Verdict> next();

 private:
  using Members = decltype(Crew::members);

  [[nodiscard]] const Case& caseOf(std::size_t job) const { return *tasks_[jobStarts_[job]].anyCase; }
  [[nodiscard]] bool crowdsOutNext(double largestBytes, std::size_t job) const;
  [[nodiscard]] std::vector<double> needs() const;
  [[nodiscard]] std::vector<int> lanes() const;
  void start(std::function<void()> work);
  void stop();
  void prepare();
  void work(int crew, int lane, const Members& members);
  void help(int crew, int lane);

  Engine& engine_;
  std::vector<Crew> crews_;
  std::vector<Task> tasks_;
  int readyWorkers_;
  std::vector<std::size_t> jobStarts_;  // where each run of tasks on one case starts, and where the last one ends
  Schedule schedule_;

  std::mutex mutex_;
  std::condition_variable delivered_;
  std::map<std::size_t, std::map<int, std::vector<Verdict>>> results_;  // by task and crew
  std::size_t nextTask_ = 0;
  std::exception_ptr trouble_;
  std::atomic<bool> isStopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace gpuconform
