#include "src/report/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "src/support/text.h"

namespace gpuconform {

using namespace std::chrono_literals;

ProgressBar::ProgressBar(std::FILE* stream)
    : stream_(stream), isTerminal_(isatty(fileno(stream)) != 0), pause_(isTerminal_ ? 100ms : 1s) {}

void ProgressBar::draw(Index done, Index total, Index failed, Clock::time_point now) {
  draw(
      done, total,
      [&] {
        return fmt::format("{} of {}{}", withCommas(done), counted(total, "test"),
                           failed == 0 ? "" : ", " + counted(failed, "failure"));
      },
      now);
}

void ProgressBar::draw(Index done, Index total, const std::function<std::string()>& describe, Clock::time_point now) {
  constexpr Index kWidth = 30;
  if (!isTerminal_ && lastDrawn_ == Clock::time_point()) lastDrawn_ = now;
  if (now - lastDrawn_ < pause_) return;
  lastDrawn_ = now;
  const std::string counts = describe();
  if (isTerminal_) {
    fmt::print(stream_, "\r[{:{}}] {}\033[K", std::string(done * kWidth / std::max<Index>(total, 1), '#'), kWidth,
               counts);
  } else {
    fmt::print(stream_, "progress: {}\n", counts);
    pause_ = std::min<Clock::duration>(2 * pause_, 1min);
  }
  std::fflush(stream_);
}

void ProgressBar::erase() {
  if (isTerminal_) std::fputs("\r\033[K", stream_);
}

}  // namespace gpuconform
