#include "src/engine/pipeline.h"

#include <algorithm>
#include <deque>

#include "src/inputs/memory_need.h"

namespace gpuconform {
namespace {

std::vector<std::size_t> startsOfJobs(const std::vector<Task>& tasks) {
  std::vector<std::size_t> starts;
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    if (task == 0 || tasks[task].anyCase != tasks[task - 1].anyCase) starts.push_back(task);
  }
  starts.push_back(tasks.size());
  return starts;
}

bool isReady(WorkerClient& worker) { return worker.open().state == Opening::State::kReady; }

int readyWorkers(const std::vector<Crew>& crews) {
  int count = 0;
  for (const Crew& crew : crews) {
    for (const auto& [named, worker] : crew.members) count += isReady(*worker) ? 1 : 0;
  }
  return count;
}

}  // namespace

Pipeline::Pipeline(Engine& engine, std::vector<Crew> crews, std::vector<Task> tasks)
    : engine_(engine),
      crews_(std::move(crews)),
      tasks_(std::move(tasks)),
      readyWorkers_(readyWorkers(crews_)),
      jobStarts_(startsOfJobs(tasks_)),
      schedule_(needs(), lanes(), memoryLimit()) {
  // A large reference takes all cores by itself; a second and third thread cover the parts that do not.
  const unsigned preparers = std::clamp(std::thread::hardware_concurrency() / 4, 1U, 3U);
  for (unsigned i = 0; i < preparers; ++i) start([this] { prepare(); });
  for (int crew = 0; crew < std::ssize(crews_); ++crew) {
    start([=, this] { work(crew, 0, crews_[crew].members); });
    for (int lane = 1; lane < crews_[crew].lanes; ++lane) start([=, this] { help(crew, lane); });
  }
}

Pipeline::~Pipeline() { stop(); }

std::vector<double> Pipeline::needs() const {
  std::vector<double> bytes;
  for (std::size_t job = 0; job + 1 < jobStarts_.size(); ++job) bytes.push_back(memoryNeed(caseOf(job), readyWorkers_));
  return bytes;
}

std::vector<int> Pipeline::lanes() const {
  std::vector<int> counts(crews_.size());
  std::ranges::transform(crews_, counts.begin(), &Crew::lanes);
  return counts;
}

void Pipeline::start(std::function<void()> work) {
  threads_.emplace_back([this, work = std::move(work)] {
    try {
      work();
    } catch (...) {
      stop();
      const std::scoped_lock lock(mutex_);
      trouble_ = std::current_exception();
      delivered_.notify_one();
    }
  });
}

void Pipeline::stop() {
  isStopping_ = true;
  schedule_.stop();
}

void Pipeline::prepare() {
  const auto share = [&](std::size_t job) { return engine_.share(caseOf(job), readyWorkers_); };
  while (auto job = schedule_.admit(share)) {
    const bool willRun = std::any_of(&tasks_[jobStarts_[job->number]], tasks_.data() + jobStarts_[job->number + 1],
                                     [](const Task& task) { return isReady(*task.subject->worker); });
    try {
      if (willRun && !job->sharedCase->shortfall()) job->sharedCase->reference()->prepare();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first subject meets it again, in its turn
    }
    schedule_.release(*std::move(job));
  }
}

// Each worker keeps shared memory for the largest operands that it has seen, and a host worker also its last copy.
bool Pipeline::crowdsOutNext(double largestBytes, std::size_t job) const {
  if (job + 2 >= jobStarts_.size() || largestBytes < memoryLimit() / 64) return false;
  const Case& next = caseOf(job + 1);
  const double kept = readyWorkers_ * std::max(largestBytes - storageBytes(next), 0.0) + largestBytes;
  return kept + std::max(memoryNeed(next, readyWorkers_), memoryLimit() / 4) > 0.9 * memoryLimit();
}

void Pipeline::work(int crew, int lane, const Members& members) {
  for (const auto& [named, worker] : members) worker->shareDeviceAmong(crews_[crew].lanes);
  double largest = 0;
  while (auto job = schedule_.take(crew, lane)) {
    for (std::size_t task = jobStarts_[job->number]; task < jobStarts_[job->number + 1] && !isStopping_; ++task) {
      const Subject& subject = *tasks_[task].subject;
      const auto member = members.find(subject.worker);
      if (member == members.end()) continue;
      std::vector<Verdict> verdicts = engine_.test({subject.info, member->second}, *job->sharedCase);
      const std::scoped_lock lock(mutex_);
      results_[task][crew] = std::move(verdicts);
      if (task == nextTask_) delivered_.notify_one();
    }
    if (!job->sharedCase->shortfall()) largest = std::max(largest, job->sharedCase->storageBytes());
    if (crowdsOutNext(largest, job->number)) {
      for (const auto& [named, worker] : members) worker->releaseMemory();
      largest = 0;
    }
    schedule_.finish(crew, *std::move(job));
  }
  for (const auto& [named, worker] : members) worker->leaveThread();
}

// A further lane starts its processes only when there is work for it, and stays away if the device refuses them.
void Pipeline::help(int crew, int lane) {
  if (!schedule_.awaitDemand(crew)) return;
  std::deque<OwnWorker> copies;
  Members members;
  try {
    for (const auto& [named, worker] : crews_[crew].members) {
      members[named] = &copies.emplace_back(worker->command(), worker->options()).client;
      if (!isReady(*members[named])) return;
    }
  } catch (const WorkerLost&) {
    return;
  }
  work(crew, lane, members);
}

std::vector<Verdict> Pipeline::next() {
  std::unique_lock lock(mutex_);
  const WorkerClient* named = tasks_.at(nextTask_).subject->worker;
  const auto devices = std::ranges::count_if(crews_, [&](const Crew& crew) { return crew.members.contains(named); });
  const auto isComplete = [&] { return std::ssize(results_[nextTask_]) == devices; };
  delivered_.wait(lock, [&] { return isComplete() || trouble_; });
  if (!isComplete()) std::rethrow_exception(trouble_);
  auto result = results_.extract(nextTask_++);
  lock.unlock();

  std::vector<Verdict> verdicts;
  for (auto& [crew, ofCrew] : result.mapped()) {
    for (Verdict& verdict : ofCrew) {
      if (devices > 1) verdict.device = crews_[crew].device;
      verdicts.push_back(std::move(verdict));
    }
  }
  return verdicts;
}

}  // namespace gpuconform
