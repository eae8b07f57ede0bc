#pragma once

#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <vector>

#include "src/verdict/verdict.h"

namespace gpuconform {

/// Takes verdicts from any thread in any order, and hands them out in the order of their tasks.
class VerdictQueue {
 public:
  using ByCrew = std::map<int, std::vector<Verdict>>;

  void deliver(std::size_t task, int crew, std::vector<Verdict> verdicts);

  /// No more may come.
  void fail(std::exception_ptr trouble);

  /// Waits until `crews` of them have delivered the next task. Rethrows the trouble if they never will.
  ByCrew takeNext(std::size_t crews);

  /// For the thread that takes.
  [[nodiscard]] std::size_t nextTask() const { return nextTask_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::size_t, ByCrew> delivered_;
  std::size_t nextTask_ = 0;
  std::exception_ptr trouble_;
};

}  // namespace gpuconform
