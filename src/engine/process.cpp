#include "src/engine/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>
#include <vector>

#include "src/engine/signals.h"
#include "src/worker/poll_eagerly.h"
#include "src/worker/protocol.h"

namespace gpuconform {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kLongestReply = std::size_t{16} << 20;
constexpr std::size_t kLastWords = 4000;

std::vector<std::string> environmentWith(const std::vector<int>& sockets, const std::vector<int>& memories) {
  std::vector<std::string> variables = {fmt::format("{}={}", protocol::kSocketVariable, fmt::join(sockets, ",")),
                                        fmt::format("{}={}", protocol::kMemoryVariable, fmt::join(memories, ","))};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view name(*variable, std::strcspn(*variable, "="));
    if (name != protocol::kSocketVariable && name != protocol::kMemoryVariable) variables.emplace_back(*variable);
  }
  // The worker and the judge take turns, so idle threads of one must not spin while the other works.
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) variables.emplace_back("OMP_WAIT_POLICY=passive");
  // CUDA has 8 queues unless it is asked for more, and lanes that share one wait for each other's kernels.
  if (sockets.size() > 1 && std::getenv("CUDA_DEVICE_MAX_CONNECTIONS") == nullptr)
    variables.emplace_back("CUDA_DEVICE_MAX_CONNECTIONS=32");
  return variables;
}

// Its si_pid is 0 while the process runs. It is not reaped, so that its group's number stays ours.
siginfo_t endOf(pid_t process) {
  siginfo_t info{};
  waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT);
  return info;
}

// Counts only the time in which we were running: a job may be suspended together with its worker.
class Countdown {
 public:
  static constexpr Seconds kBetweenLooks{0.1};

  explicit Countdown(Seconds time) : left_(time) {}

  Seconds left() {
    const auto now = Clock::now();
    return left_ -= std::min<Seconds>(now - std::exchange(lastLook_, now), 2 * kBetweenLooks);
  }

 private:
  Seconds left_;
  Clock::time_point lastLook_ = Clock::now();
};

void checkCall(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
}

}  // namespace

Process::Process(const std::string& command, const std::vector<int>& memoryDescriptors, bool echoes) : echoes_(echoes) {
  std::array<int, 2> ends{};
  std::deque<Descriptor> theirEnds;
  std::vector<int> theirSockets;
  while (lanes_.size() < memoryDescriptors.size()) {
    checkCall(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
    lanes_.emplace_back(ends[0]);
    theirSockets.push_back(theirEnds.emplace_back(ends[1]).number());
  }
  checkCall(pipe2(ends.data(), O_CLOEXEC));
  output_.emplace(ends[0]);
  const Descriptor theirOutput(ends[1]);
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  fcntl(output_->number(), F_SETFL, O_NONBLOCK);

  std::vector<std::string> variables = environmentWith(theirSockets, memoryDescriptors);
  std::vector<char*> environment(variables.size() + 1);
  std::ranges::transform(variables, environment.begin(), [](std::string& variable) { return variable.data(); });

  const char* script = command.c_str();
  dieIfDying();
  // NOLINTBEGIN(*vfork, *unsafe-functions)
  // fork() would copy the page tables of gigabytes, and posix_spawn() cannot set a death signal
  const pid_t child = vfork();
  if (child == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(nothing.number(), STDIN_FILENO);
    dup2(theirOutput.number(), STDOUT_FILENO);
    dup2(theirOutput.number(), STDERR_FILENO);
    for (const int socket : theirSockets) fcntl(socket, F_SETFD, 0);
    for (const int memory : memoryDescriptors) fcntl(memory, F_SETFD, 0);
    execle("/bin/sh", "sh", "-c", script, nullptr, environment.data());
    _exit(127);
  }
  // NOLINTEND(*vfork, *unsafe-functions)
  checkCall(id_ = child);
  killGroupOnSignal(id_);
}

Process::~Process() {
  lanes_.clear();
  // A sanitizer or debugger around the worker reports when that ends by itself.
  if (echoes_) awaitEnd(Seconds(10));
  end();
  forgetGroup(id_);
  waitpid(id_, nullptr, WNOHANG);
}

void Process::end() {
  kill(-id_, SIGKILL);
  awaitEnd(Seconds(10));  // a process that is stuck in a driver outlives even SIGKILL
}

// Whether there was any.
bool Process::readOutput(bool forgetsIt) {
  std::array<char, 1 << 16> block;  // NOLINT(*-member-init): read() fills it
  const std::scoped_lock lock(printing_);
  const ssize_t count = read(output_->number(), block.data(), block.size());
  if (count == 0) isOutputOver_ = true;
  if (count > 0 && echoes_) std::fwrite(block.data(), 1, count, stderr);
  if (count > 0) printed_.append(block.data(), count);
  printed_.erase(0, printed_.size() - std::min(printed_.size(), forgetsIt ? 0 : kLastWords));
  return count > 0;
}

std::string Process::lastWords() {
  readOutput();
  const std::scoped_lock lock(printing_);
  return printed_;
}

// How it ended.
std::string Process::awaitEnd(Seconds patience) {
  for (const auto deadline = Clock::now() + patience; Clock::now() < deadline;) {
    const bool hasPrinted = readOutput();
    const siginfo_t info = endOf(id_);
    if (info.si_pid == 0) {
      poll(nullptr, 0, hasPrinted ? 0 : 1);
      continue;
    }
    readOutput();
    // A shell reports its command's signal as 128 + the number.
    const bool isExit = info.si_code == CLD_EXITED;
    if (isExit && (info.si_status <= 128 || info.si_status > 128 + SIGSYS)) {
      return fmt::format("the worker exited with status {}", info.si_status);
    }
    const int signal = info.si_status - (isExit ? 128 : 0);
    return fmt::format("the worker died of signal {} ({})", signal, strsignal(signal));
  }
  return "the worker closed its socket";
}

// A child that the worker has forked keeps the socket open, so its end does not show there. But a launcher may leave
// the worker to run on its own, and end well before the greeting.
bool Process::hasDied(bool awaitsGreeting) const {
  const siginfo_t end = endOf(id_);
  return end.si_pid != 0 && !isDetached_ && (!awaitsGreeting || end.si_status != 0);
}

std::string Process::exchange(std::string_view request, Seconds timeout, std::size_t lane,
                              const std::function<void()>& onProgress) {
  const int socket = lanes_.at(lane).socket.number();
  std::string& received = lanes_[lane].received;
  const bool awaitsGreeting = request.empty();
  if (!awaitsGreeting) readOutput(true);
  Countdown countdown(timeout);
  while (received.find('\n') == std::string::npos) {
    if (!request.empty()) {
      const ssize_t sent = send(socket, request.data(), request.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      request.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    const Seconds left = countdown.left();
    if (left <= Seconds(0))
      throw WorkerLost(fmt::format("no answer within {:.3g} s; see --timeout", timeout.count()), true);
    std::array<pollfd, 2> watched = {{{socket, POLLIN, 0}, {isOutputOver_ ? -1 : output_->number(), POLLIN, 0}}};
    pollEagerly(watched, static_cast<int>(std::min(left, Countdown::kBetweenLooks).count() * 1000) + 1);
    if (watched[1].revents != 0) readOutput();
    // It may have sent more between the poll and its end.
    if (watched[0].revents == 0 && hasDied(awaitsGreeting) && poll(watched.data(), 1, 0) == 0)
      throw WorkerLost(awaitEnd(Seconds(5)));
    if (watched[0].revents == 0) continue;
    std::array<char, 1 << 16> block;  // NOLINT(*-member-init): read() fills it
    const ssize_t count = read(socket, block.data(), block.size());
    if (count <= 0) throw WorkerLost(awaitEnd(Seconds(5)));
    received.append(block.data(), count);
    for (; onProgress && received.starts_with(protocol::kProgressMark); received.erase(0, 1)) {
      onProgress();
      countdown = Countdown(timeout);
    }
    if (received.size() > kLongestReply) throw WorkerLost("the worker's answer is longer than 16 MiB");
  }
  std::string line = received.substr(0, received.find('\n'));
  received.erase(0, line.size() + 1);
  if (!received.empty()) throw WorkerLost("the worker answered more than it was asked");
  if (awaitsGreeting) isDetached_ = endOf(id_).si_pid != 0;
  return line;
}

}  // namespace gpuconform
