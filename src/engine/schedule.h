#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "src/engine/crew.h"
#include "src/engine/memory_policy.h"
#include "src/engine/shared_case.h"

namespace gpuconform {

/// Decides which thread may start on which job, and when. A job is one case, and every crew takes every job, in order.
/// Jobs are admitted ahead of the crews as far as a budget of memory allows. All calls are thread-safe.
class Schedule {
 public:
  struct Job {
    std::size_t number;
    std::shared_ptr<SharedCase> sharedCase;
  };
  using Share = std::function<std::shared_ptr<SharedCase>(std::size_t job)>;

  /// `needs` has the bytes of each job.
  Schedule(std::vector<double> needs, const std::vector<Crew>& crews, MemoryPolicy memory);

  /// Waits until there is room for the next job. Empty when all are admitted, or after stop().
  std::optional<Job> admit(const Share& share);

  /// Ends the hold that admit() gave.
  void release(Job job);

  /// Waits until a lane may start on its crew's next job. Empty when there is none, or after stop().
  std::optional<Job> take(int crew, int lane);
  void finish(int crew, Job job);

  /// Waits until the crew is held up by slow jobs and has more to do. False if that never happens.
  bool awaitDemand(int crew);

  void stop();

 private:
  using Clock = std::chrono::steady_clock;

  struct Admitted {
    std::shared_ptr<SharedCase> sharedCase;
    std::size_t holders;
  };

  struct Lane {
    bool isBusy = false;
    std::size_t next = 0;  // up to `end`, the jobs that it has claimed
    std::size_t end = 0;
    std::optional<Clock::time_point> jobStart = {};  // empty while it waits for a job

    [[nodiscard]] bool hasClaims() const { return next < end; }
    [[nodiscard]] bool holdsUpItsClaims() const;
  };

  struct Progress {
    std::size_t next = 0;
    bool sharesProcesses = false;
    std::vector<Lane> lanes = {};
    Clock::time_point lastChange = {};  // when a job last started or ended
  };

  bool awaitTurn(std::unique_lock<std::mutex>& lock, const Progress& crew, bool onlyToHelp);
  [[nodiscard]] std::size_t endOfStretch(const Progress& crew) const;
  Lane claimStretch(Progress& crew) const;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<double> needs_;
  MemoryPolicy memory_;
  std::size_t mostLanes_ = 0;
  std::vector<Progress> crews_;
  std::vector<Admitted> admitted_;
  std::size_t jobsHeld_ = 0;
  double bytesHeld_ = 0;
  bool isStopped_ = false;
};

}  // namespace gpuconform
