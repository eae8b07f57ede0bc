#include "src/engine/pipeline.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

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

int readyWorkersOf(const std::vector<Crew>& crews) {
  int count = 0;
  for (const Crew& crew : crews) {
    for (const auto& [named, worker] : crew.members) count += worker->open().isReady() ? 1 : 0;
  }
  return count;
}

Schedule scheduleOf(const Jobs& jobs, const std::vector<Crew>& crews, const MemoryPolicy& memory) {
  std::vector<double> needs;
  for (const auto& job : jobs) needs.push_back(memory.needOf(caseOf(job)));
  return {std::move(needs), crews, memory};
}

// A large reference takes all cores by itself, and further threads cover the parts that do not. Small ones have to
// keep up with the lanes.
int preparersFor(const std::vector<Crew>& crews) {
  int preparers = std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / 4, 1, 3);
  for (const Crew& crew : crews) preparers = std::max(preparers, crew.lanes / 2);
  return preparers;
}

}  // namespace

Pipeline::Pipeline(Engine& engine, std::vector<Crew> crews, std::vector<Task> tasks, TasksUnderWay& underWay)
    : engine_(engine),
      underWay_(underWay),
      crews_(std::move(crews)),
      tasks_(std::move(tasks)),
      jobs_(jobsOf(tasks_)),
      memory_(memoryLimit(), readyWorkersOf(crews_)),
      schedule_(scheduleOf(jobs_, crews_, memory_)) {
  try {
    for (int i = 0; i < preparersFor(crews_); ++i) startThread([this] { prepareReferences(); });
    for (int crew = 0; crew < std::ssize(crews_); ++crew) startLanes(crew);
  } catch (...) {
    stop();  // or the threads so far would never end
    throw;
  }
}

void Pipeline::startLanes(int crew) {
  const std::vector<Members> inLanes = crews_[crew].sharesProcesses ? joinLanes(crews_[crew]) : std::vector<Members>();
  for (int lane = 0; lane < std::ssize(inLanes); ++lane) startThread([=, this] { runLane(crew, lane, inLanes[lane]); });
  if (!inLanes.empty()) return;
  startThread([=, this] { runLane(crew, 0, crews_[crew].members); });
  for (int lane = 1; lane < crews_[crew].lanes && !crews_[crew].sharesProcesses; ++lane)
    startThread([=, this] { runFurtherLane(crew, lane); });
}

// The members for each lane. None if the device takes no further process.
std::vector<Pipeline::Members> Pipeline::joinLanes(const Crew& crew) {
  std::vector<Members> inLanes(crew.lanes);
  for (const auto& [named, worker] : crew.members) {
    SharedProcess& shared = sharedProcesses_.emplace_back(worker->command(), worker->options(), crew.lanes);
    if (!shared.open()) return {};
    for (int lane = 0; lane < crew.lanes; ++lane)
      inLanes[lane][named] = &workersInLanes_.emplace_back(*worker, shared, lane).client;
  }
  return inLanes;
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
  const auto willRun = [](const Task& task) { return task.subject->worker->open().isReady(); };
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
  constexpr int kMostSharers = 4;  // or a hang would hold a run up for a quarter of an hour
  const int lanes = crews_[crew].lanes;
  for (const auto& [named, worker] : members) worker->shareDeviceAmong(std::min(lanes, kMostSharers));
  double largestBytes = 0;
  const auto releaseMemory = [&] {
    for (const auto& [named, worker] : members) worker->releaseMemory();
    largestBytes = 0;
  };
  std::optional<std::size_t> lastOp;
  while (auto job = schedule_.take(crew, lane)) {
    // Or each lane would keep to the end the most that any op has needed, and the processes that it started for one.
    const std::size_t op = caseOf(jobs_[job->number]).index();
    if (std::exchange(lastOp, op).value_or(op) != op && crews_[crew].sharesProcesses) releaseMemory();
    runJob(*job, crew, members);
    if (!job->sharedCase->shortfall()) largestBytes = std::max(largestBytes, job->sharedCase->storageBytes());
    const std::size_t next = job->number + 1;
    if (next < jobs_.size() && memory_.mustReleaseBefore(caseOf(jobs_[next]), largestBytes, lanes)) releaseMemory();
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
      if (!members[named]->open().isReady()) return;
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
    const TasksUnderWay::Mark mark(underWay_, *task.subject, *task.anyCase);
    verdicts_.deliver(&task - tasks_.data(), crew,
                      engine_.test({task.subject->info, member->second, task.subject->manner}, *job.sharedCase));
  }
}

}  // namespace gpuconform
