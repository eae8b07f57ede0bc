#include "src/engine/schedule.h"

#include <algorithm>
#include <utility>

namespace gpuconform {
namespace {

// Processes that share a GPU take turns in slices of milliseconds, which ruins small cases. So a second job starts
// only beside jobs that have proved slow: a library is compiling, or gigabytes are moving.
constexpr std::chrono::milliseconds kSlowJob(40);

// Sharing makes any job slow, and that must not call for more sharing: the clock starts again whenever a job starts or
// ends, and each further job must wait longer.
std::chrono::milliseconds patienceBeside(std::ptrdiff_t busyLanes) {
  return kSlowJob * (1 << 2 * std::min<std::ptrdiff_t>(busyLanes - 1, 2));
}

}  // namespace

// Slow cases are neighbours too, and one lane would take them one by one while the others have run out of work.
bool Schedule::Lane::holdsUpItsClaims() const {
  constexpr std::chrono::seconds kLongJob(2);
  return hasClaims() && jobStart && Clock::now() - *jobStart >= kLongJob;
}

Schedule::Schedule(std::vector<double> needs, const std::vector<Crew>& crews, MemoryPolicy memory)
    : needs_(std::move(needs)), memory_(memory) {
  for (const Crew& crew : crews) {
    crews_.push_back({.sharesProcesses = crew.sharesProcesses, .lanes = std::vector<Lane>(crew.lanes)});
    mostLanes_ = std::max<std::size_t>(mostLanes_, crew.lanes);
  }
}

std::optional<Schedule::Job> Schedule::admit(const Share& share) {
  std::unique_lock lock(mutex_);
  const auto isOver = [&] { return isStopped_ || admitted_.size() == needs_.size(); };
  changed_.wait(lock, [&] {
    return isOver() || memory_.mayHold(jobsHeld_ + 1, bytesHeld_ + needs_[admitted_.size()], mostLanes_);
  });
  if (isOver()) return std::nullopt;
  Job job{admitted_.size(), share(admitted_.size())};
  admitted_.push_back({job.sharedCase, crews_.size() + 1});
  ++jobsHeld_;
  bytesHeld_ += needs_[job.number];
  changed_.notify_all();
  return job;
}

bool Schedule::awaitTurn(std::unique_lock<std::mutex>& lock, const Progress& crew, bool onlyToHelp) {
  while (!isStopped_ && (crew.next < needs_.size() || std::ranges::any_of(crew.lanes, &Lane::hasClaims))) {
    if (std::ranges::any_of(crew.lanes, &Lane::holdsUpItsClaims)) return true;
    const std::ptrdiff_t busy = std::ranges::count(crew.lanes, true, &Lane::isBusy);
    const bool isHeldUp = busy > 0 && Clock::now() - crew.lastChange >= patienceBeside(busy);
    if (crew.next < admitted_.size() && (crew.sharesProcesses || isHeldUp || (busy == 0 && !onlyToHelp))) return true;
    changed_.wait_for(lock, kSlowJob / 4);
  }
  return false;
}

// What a subject keeps from one call may spoil the next, and the tiers put similar cases side by side. So a lane claims
// several small jobs in a row.
std::size_t Schedule::endOfStretch(const Progress& crew) const {
  constexpr std::size_t kMostJobs = 16;
  constexpr double kMostBytes = 0x1p26;
  const std::size_t most = crew.sharesProcesses ? std::min(kMostJobs, needs_.size() / crew.lanes.size() / 2) : 1;
  std::size_t end = crew.next + 1;
  for (double bytes = needs_[crew.next]; end < std::min(needs_.size(), crew.next + most); ++end) {
    bytes += needs_[end];
    if (bytes > kMostBytes) break;
  }
  return end;
}

// What a slow job holds up comes first.
Schedule::Lane Schedule::claimStretch(Progress& crew) const {
  const auto slow = std::ranges::find_if(crew.lanes, &Lane::holdsUpItsClaims);
  if (slow != crew.lanes.end()) return {true, slow->next, std::exchange(slow->end, slow->next)};
  const std::size_t end = endOfStretch(crew);
  return {true, std::exchange(crew.next, end), end};
}

std::optional<Schedule::Job> Schedule::take(int crew, int lane) {
  std::unique_lock lock(mutex_);
  Progress& progress = crews_[crew];
  Lane& own = progress.lanes[lane];
  own.jobStart.reset();
  if (!own.hasClaims()) {
    // The lane stays busy from finish() to here, so that one process keeps the GPU through a series of small jobs.
    own.isBusy = false;
    if (!awaitTurn(lock, progress, false)) return std::nullopt;
    own = claimStretch(progress);
  }
  changed_.wait(lock, [&] { return isStopped_ || own.next < admitted_.size(); });
  if (isStopped_) return std::nullopt;
  own.jobStart = progress.lastChange = Clock::now();
  const std::size_t number = own.next++;
  return Job{number, admitted_[number].sharedCase};
}

void Schedule::finish(int crew, Job job) {
  release(std::move(job));
  const std::scoped_lock lock(mutex_);
  crews_[crew].lastChange = Clock::now();
}

void Schedule::release(Job job) {
  std::unique_lock lock(mutex_);
  if (--admitted_[job.number].holders > 0) return;
  admitted_[job.number].sharedCase.reset();
  lock.unlock();
  job.sharedCase.reset();  // which frees its memory, and may take long
  lock.lock();
  --jobsHeld_;
  bytesHeld_ -= needs_[job.number];
  changed_.notify_all();
}

bool Schedule::awaitDemand(int crew) {
  std::unique_lock lock(mutex_);
  return awaitTurn(lock, crews_[crew], true);
}

void Schedule::stop() {
  const std::scoped_lock lock(mutex_);
  isStopped_ = true;
  changed_.notify_all();
}

}  // namespace gpuconform
