#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "src/engine/crew.h"
#include "src/engine/engine.h"
#include "src/engine/schedule.h"
#include "src/engine/shared_process.h"
#include "src/engine/tasks_under_way.h"
#include "src/engine/verdict_queue.h"

namespace gpuconform {

/// A subject on a case.
struct Task {
  const Subject* subject;
  const Case* anyCase;

  bool operator==(const Task&) const = default;
};

/// Works through tasks on threads of its own: a few compute references ahead, and each lane of each crew runs subjects.
/// Neighbours in the list with the same case form a job, and share its reference. The Schedule says when a thread may
/// start on a job, and the VerdictQueue puts the results back in order.
class Pipeline {
 public:
  /// Starts at once. Nobody else may use the workers until it is destroyed.
  Pipeline(Engine& engine, std::vector<Crew> crews, std::vector<Task> tasks, TasksUnderWay& underWay);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  /// Waits for the tasks that are under way, and drops the others.
  ~Pipeline();

  [[nodiscard]] bool isNext(const Task& task) const;

  /// Waits for the next task, and returns its verdicts on every device. Rethrows what stopped a thread.
  std::vector<Verdict> next();

 private:
  using Members = decltype(Crew::members);

  void startThread(std::function<void()> work);
  void startLanes(int crew);
  std::vector<Members> joinLanes(const Crew& crew);
  void stop();
  void prepareReferences();
  void runLane(int crew, int lane, const Members& members);
  void runFurtherLane(int crew, int lane);
  void runJob(const Schedule::Job& job, int crew, const Members& members);

  Engine& engine_;
  TasksUnderWay& underWay_;
  std::vector<Crew> crews_;
  std::vector<Task> tasks_;
  std::vector<std::span<const Task>> jobs_;
  MemoryPolicy memory_;
  Schedule schedule_;
  VerdictQueue verdicts_;
  std::deque<SharedProcess> sharedProcesses_;
  std::deque<OwnWorker> workersInLanes_;
  std::atomic<bool> isStopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace gpuconform
