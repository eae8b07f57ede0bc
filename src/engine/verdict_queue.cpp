#include "src/engine/verdict_queue.h"

namespace gpuconform {

void VerdictQueue::deliver(std::size_t task, int crew, std::vector<Verdict> verdicts) {
  const std::scoped_lock lock(mutex_);
  delivered_[task][crew] = std::move(verdicts);
  if (task == nextTask_) changed_.notify_one();
}

void VerdictQueue::fail(std::exception_ptr trouble) {
  const std::scoped_lock lock(mutex_);
  trouble_ = std::move(trouble);
  changed_.notify_one();
}

VerdictQueue::ByCrew VerdictQueue::takeNext(std::size_t crews) {
  std::unique_lock lock(mutex_);
  const auto isComplete = [&] { return delivered_[nextTask_].size() == crews; };
  changed_.wait(lock, [&] { return isComplete() || trouble_; });
  if (!isComplete()) std::rethrow_exception(trouble_);
  return std::move(delivered_.extract(nextTask_++).mapped());
}

}  // namespace gpuconform
