#pragma once

#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <functional>

namespace gpuconform::mutation {

enum class Ending : std::uint8_t { kNo, kYes, kCrash, kHang };

/// Ends the process of apart() once it has computed for this long from now.
inline void allowSeconds(double seconds) {
  const auto microseconds = static_cast<long>(seconds * 1e6);
  const itimerval timer{{}, {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

/// Answers a question in a process of its own, which a mutant may ruin. It must use no threads.
inline Ending apart(const std::function<bool()>& question) {
  const pid_t child = fork();
  if (child == 0) {
    close(STDERR_FILENO);
    _exit(question() ? 1 : 0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status)) return WEXITSTATUS(status) == 0 ? Ending::kNo : Ending::kYes;
  return WTERMSIG(status) == SIGPROF ? Ending::kHang : Ending::kCrash;
}

}  // namespace gpuconform::mutation
