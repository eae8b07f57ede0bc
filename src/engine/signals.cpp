#include "src/engine/signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>

namespace gpuconform {
namespace {

using Clock = std::chrono::steady_clock;

// Slurm warns of its time limit with SIGUSR1 or SIGUSR2.
constexpr std::array kRequestsToStop = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
constexpr std::array kSuddenEnds = {SIGPIPE, SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE};

std::array<std::atomic<pid_t>, 256> groups;
std::atomic<bool> isWatched = false;
std::atomic<int> firstSignal = 0;
std::atomic<int> fatalSignal = 0;
std::atomic<Clock::time_point> firstRequest;
sem_t wakeUp;

void onSuddenEnd(int signal) { dieOf(firstSignal != 0 ? firstSignal.load() : signal); }

void onRequestToStop(int signal) {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  Clock::time_point first = {};
  // `timeout` signals the process and then its group.
  if (!firstRequest.compare_exchange_strong(first, now) && now - first < 200ms) return;
  if (int none = 0; !firstSignal.compare_exchange_strong(none, signal) || !isWatched) dieOf(firstSignal);
  sem_post(&wakeUp);
  alarm(10);  // the action may be stuck on a pipe that nobody reads
}

// What nohup ignores or a sanitizer handles stays so.
void handle(int signal, void (*handler)(int)) {
  struct sigaction current = {};
  sigaction(signal, nullptr, &current);
  if (current.sa_handler == SIG_DFL) std::signal(signal, handler);
}

// Only once, or it could put back the handler that dieOf() has just removed.
void handleAll() {
  static std::once_flag once;
  std::call_once(once, [] {
    for (const int signal : kRequestsToStop) handle(signal, onRequestToStop);
    for (const int signal : kSuddenEnds) handle(signal, onSuddenEnd);
  });
}

void replaceGroup(pid_t old, pid_t replacement) {
  for (auto& group : groups) {
    if (pid_t expected = old; group.compare_exchange_strong(expected, replacement)) return;
  }
}

}  // namespace

void killGroupOnSignal(pid_t group) {
  handleAll();
  replaceGroup(0, group);
  dieIfDying();  // dieOf() may have passed over the groups before this one was among them
}

void forgetGroup(pid_t group) { replaceGroup(group, 0); }

OnInterruption::OnInterruption(std::function<void(int signal)> action) {
  sem_init(&wakeUp, 0, 0);
  watcher_ = std::jthread([action = std::move(action)] {
    while (sem_wait(&wakeUp) != 0) continue;
    if (firstSignal == 0) return;
    action(firstSignal);
    dieOf(firstSignal);
  });
  isWatched = true;
  handleAll();
}

OnInterruption::~OnInterruption() {
  isWatched = false;
  sem_post(&wakeUp);
}

void dieOf(int signal) {
  fatalSignal = signal;
  for (const auto& group : groups) {
    if (group != 0) kill(-group, SIGKILL);
  }
  std::signal(signal, SIG_DFL);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_UNBLOCK, &all, nullptr);  // a handler blocks its own signal
  std::raise(signal);
  _exit(128 + signal);  // the first process of a container ignores signals that have no handler
}

void dieIfDying() {
  if (fatalSignal != 0) dieOf(fatalSignal);
}

// Workers would inherit SIG_IGN, but they do not inherit a handler.
void surviveFileSizeLimit() {
  handle(SIGXFSZ, [](int /*signal*/) {});
}

}  // namespace gpuconform
