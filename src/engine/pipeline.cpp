#include "src/engine/pipeline.h"

#include <algorithm>
#include <deque>

#include "src/support/storage.h"

namespace gpuconform {
namespace {

using Jobs = std::vector<std::span<const Task>>;

Jobs jobsOf(std::span<const Task> tasks) {
  Jobs jobs;
  for (auto first = tasks.begin(); first != tasks.end(); first += std::ssize(jobs.back())) {
    jobs.emplace_back(
        first, std::find_if(first, tasks.end(), [&](const Task& task) { return task.anyCase != first->anyCase; }));
  }
  return jobs;
}

const Case& caseOf(std::span<const Task> job) { return *job.front().anyCase; }

bool isReady(WorkerClient& worker) { return worker.open().state == Opening::State::kReady; }

int readyWorkersOf(const std::vector<Crew>& crews) {
  int count = 0;
  for (const Crew& crew : crews) {
    for (const auto& [named, worker] : crew.members) count += isReady(*worker) ? 1 : 0;
  }
  return count;
}

Schedule scheduleOf(const Jobs& jobs, const std::vector<Crew>& crews, const MemoryPolicy& memory) {
  std::vector<double> needs;
  for (const auto& job : jobs) needs.push_back(memory.needOf(caseOf(job)));
  std::vector<int> lanes;
  for (const Crew& crew : crews) lanes.push_back(crew.lanes);
  return {std::move(needs), lanes, memory};
}

}  // namespace

Pipeline::Pipeline(Engine& engine, std::vector<Crew> crews, std::vector<Task> tasks)
    : engine_(engine),
      crews_(std::move(crews)),
      tasks_(std::move(tasks)),
      jobs_(jobsOf(tasks_)),
      memory_(memoryLimit(), readyWorkersOf(crews_)),
      schedule_(scheduleOf(jobs_, crews_, memory_)) {
  // A large reference takes all cores by itself; a second and third thread cover the parts that do not.
  const unsigned preparers = std::clamp(std::thread::hardware_concurrency() / 4, 1U, 3U);
  for (unsigned i = 0; i < preparers; ++i) startThread([this] { prepareReferences(); });
  for (int crew = 0; crew < std::ssize(crews_); ++crew) {
    startThread([=, this] { runLane(crew, 0, crews_[crew].members); });
    for (int lane = 1; lane < crews_[crew].lanes; ++lane) startThread([=, this] { runFurtherLane(crew, lane); });
  }
}

Pipeline::~Pipeline() { stop(); }

bool Pipeline::isNext(const Task& task) const {
  return verdicts_.nextTask() < tasks_.size() && tasks_[verdicts_.nextTask()] == task;
}

std::vector<Verdict> Pipeline::next() {
  const WorkerClient* named = tasks_.at(verdicts_.nextTask()).subject->worker;
  const auto devices = std::ranges::count_if(crews_, [&](const Crew& crew) { return crew.members.contains(named); });
  std::vector<Verdict> verdicts;
  for (auto& [crew, ofCrew] : verdicts_.takeNext(devices)) {
    for (Verdict& verdict : ofCrew) {
      if (devices > 1) verdict.device = crews_[crew].device;
      verdicts.push_back(std::move(verdict));
    }
  }
  return verdicts;
}

void Pipeline::startThread(std::function<void()> work) {
  threads_.emplace_back([this, work = std::move(work)] {
    try {
      work();
    } catch (...) {
      stop();
      verdicts_.fail(std::current_exception());
    }
  });
}

void Pipeline::stop() {
  isStopping_ = true;
  schedule_.stop();
}

void Pipeline::prepareReferences() {
  const auto share = [&](std::size_t job) { return engine_.share(caseOf(jobs_[job]), memory_.workers()); };
  const auto willRun = [](const Task& task) { return isReady(*task.subject->worker); };
  while (auto job = schedule_.admit(share)) {
    try {
      if (std::ranges::any_of(jobs_[job->number], willRun) && !job->sharedCase->shortfall())
        job->sharedCase->reference()->prepare();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first subject meets it again, in its turn
    }
    schedule_.release(*std::move(job));
  }
}

void Pipeline::runLane(int crew, int lane, const Members& members) {
  for (const auto& [named, worker] : members) worker->shareDeviceAmong(crews_[crew].lanes);
  double largestBytes = 0;
  while (auto job = schedule_.take(crew, lane)) {
    runJob(*job, crew, members);
    if (!job->sharedCase->shortfall()) largestBytes = std::max(largestBytes, job->sharedCase->storageBytes());
    const std::size_t next = job->number + 1;
    if (next < jobs_.size() && memory_.mustReleaseBefore(caseOf(jobs_[next]), largestBytes)) {
      for (const auto& [named, worker] : members) worker->releaseMemory();
      largestBytes = 0;
    }
    schedule_.finish(crew, *std::move(job));
  }
  for (const auto& [named, worker] : members) worker->leaveThread();
}

// It starts its processes only when there is work for it, and stays away if the device refuses them.
void Pipeline::runFurtherLane(int crew, int lane) {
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
  runLane(crew, lane, members);
}

void Pipeline::runJob(const Schedule::Job& job, int crew, const Members& members) {
  for (const Task& task : jobs_[job.number]) {
    if (isStopping_) return;
    const auto member = members.find(task.subject->worker);
    if (member == members.end()) continue;
    verdicts_.deliver(&task - tasks_.data(), crew,
                      engine_.test({task.subject->info, member->second, task.subject->manner}, *job.sharedCase));
  }
}

}  // namespace gpuconform
