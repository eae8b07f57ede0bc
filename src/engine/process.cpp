#include "src/engine/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>
#include <vector>

#include "src/engine/signals.h"
#include "src/worker/poll_eagerly.h"
#include "src/worker/protocol.h"

namespace gpuconform {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kLongestReply = std::size_t{16} << 20;
constexpr std::size_t kLastWords = 4000;

std::vector<std::string> environmentWith(int socket, int memory) {
  std::vector<std::string> variables = {fmt::format("{}={}", protocol::kSocketVariable, socket),
                                        fmt::format("{}={}", protocol::kMemoryVariable, memory)};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view name(*variable, std::strcspn(*variable, "="));
    if (name != protocol::kSocketVariable && name != protocol::kMemoryVariable) variables.emplace_back(*variable);
  }
  // The worker and the judge take turns, so idle threads of one must not spin while the other works.
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) variables.emplace_back("OMP_WAIT_POLICY=passive");
  return variables;
}

// Its si_pid is 0 while the process runs. It is not reaped, so that its group's number stays ours.
siginfo_t endOf(pid_t process) {
  siginfo_t info{};
  waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT);
  return info;
}

void checkCall(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
}

}  // namespace

Process::Process(const std::string& command, int memoryDescriptor, bool echoes) : echoes_(echoes) {
  std::array<int, 2> ends{};
  checkCall(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
  socket_.emplace(ends[0]);
  const Descriptor theirSocket(ends[1]);
  checkCall(pipe2(ends.data(), O_CLOEXEC));
  output_.emplace(ends[0]);
  const Descriptor theirOutput(ends[1]);
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  fcntl(output_->number(), F_SETFL, O_NONBLOCK);

  std::vector<std::string> variables = environmentWith(theirSocket.number(), memoryDescriptor);
  std::vector<char*> environment(variables.size() + 1);
  std::ranges::transform(variables, environment.begin(), [](std::string& variable) { return variable.data(); });

  const char* script = command.c_str();
  // NOLINTBEGIN(*vfork, *unsafe-functions)
  // fork() would copy the page tables of gigabytes, and posix_spawn() cannot set a death signal
  const pid_t child = vfork();
  if (child == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(nothing.number(), STDIN_FILENO);
    dup2(theirOutput.number(), STDOUT_FILENO);
    dup2(theirOutput.number(), STDERR_FILENO);
    fcntl(theirSocket.number(), F_SETFD, 0);
    fcntl(memoryDescriptor, F_SETFD, 0);
    execle("/bin/sh", "sh", "-c", script, nullptr, environment.data());
    _exit(127);
  }
  // NOLINTEND(*vfork, *unsafe-functions)
  checkCall(id_ = child);
  killGroupOnSignal(id_);
}

Process::~Process() {
  socket_.reset();
  // A sanitizer or debugger around the worker reports when that ends by itself.
  if (echoes_) awaitEnd(Seconds(10));
  kill(-id_, SIGKILL);
  forgetGroup(id_);
  awaitEnd(Seconds(10));  // a process that is stuck in a driver outlives even SIGKILL
  waitpid(id_, nullptr, WNOHANG);
}

// Whether there was any.
bool Process::readOutput() {
  std::array<char, 1 << 16> block;  // NOLINT(*-member-init): read() fills it
  const ssize_t count = output_ ? read(output_->number(), block.data(), block.size()) : -1;
  if (count == 0) output_.reset();
  if (count <= 0) return false;
  if (echoes_) std::fwrite(block.data(), 1, count, stderr);
  printed_.append(block.data(), count);
  printed_.erase(0, printed_.size() - std::min(printed_.size(), kLastWords));
  return true;
}

std::string Process::lastWords() {
  readOutput();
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

std::string Process::exchange(std::string_view request, Seconds timeout) {
  const bool awaitsGreeting = request.empty();
  if (!awaitsGreeting) {
    readOutput();
    printed_.clear();
  }
  const auto deadline = Clock::now() + timeout;
  while (received_.find('\n') == std::string::npos) {
    if (!request.empty()) {
      const ssize_t sent = send(socket_->number(), request.data(), request.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      request.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    const double left = Seconds(deadline - Clock::now()).count();
    if (left <= 0) throw WorkerLost(fmt::format("no answer within {:.3g} s; see --timeout", timeout.count()), true);
    std::array<pollfd, 2> watched = {{{socket_->number(), POLLIN, 0}, {output_ ? output_->number() : -1, POLLIN, 0}}};
    pollEagerly(watched, static_cast<int>(std::min(left, 0.1) * 1000) + 1);
    if (watched[1].revents != 0) readOutput();
    if (watched[0].revents == 0 && hasDied(awaitsGreeting)) throw WorkerLost(awaitEnd(Seconds(5)));
    if (watched[0].revents == 0) continue;
    std::array<char, 1 << 16> block;  // NOLINT(*-member-init): read() fills it
    const ssize_t count = read(socket_->number(), block.data(), block.size());
    if (count <= 0) throw WorkerLost(awaitEnd(Seconds(5)));
    received_.append(block.data(), count);
    if (received_.size() > kLongestReply) throw WorkerLost("the worker's answer is longer than 16 MiB");
  }
  std::string line = received_.substr(0, received_.find('\n'));
  received_.erase(0, line.size() + 1);
  if (!received_.empty()) throw WorkerLost("the worker answered more than it was asked");
  if (awaitsGreeting) isDetached_ = endOf(id_).si_pid != 0;
  return line;
}

}  // namespace gpuconform
