#include "src/report/console.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/report/progress_bar.h"

namespace gpuconform {
namespace {

using testing::HasSubstr;
using testing::Not;

Verdict verdictOf(Status status, std::optional<int> device, const std::vector<std::string>& kernels = {}) {
  Verdict verdict;
  verdict.op = "gemm";
  verdict.subject = "mine";
  verdict.status = status;
  verdict.device = device;
  for (const std::string& name : kernels) verdict.trace.kernels.push_back({name, 1, 0});
  return verdict;
}

TEST(Console, CountsEachTracedKernelOnce) {
  const Tally tally({verdictOf(Status::kPass, {}, {"a", "b"}), verdictOf(Status::kFail, {}, {"b", "c"})});
  EXPECT_THAT(describeTally(tally), HasSubstr("Distinct kernels tested: 3\n"));
}

TEST(Console, NamesOnlyTheDevicesThatFailed) {
  const Tally tally({verdictOf(Status::kPass, 0), verdictOf(Status::kFail, 1), verdictOf(Status::kFail, 1)});
  EXPECT_THAT(describeTally(tally), HasSubstr("2  mine, gemm, on device 1: cause unknown\n"));
}

TEST(Console, NamesNeitherKernelsNorDevicesInAPlainRun) {
  const std::string text = describeTally(Tally({verdictOf(Status::kFail, {})}));
  EXPECT_THAT(text, HasSubstr("1  mine, gemm: cause unknown\n"));
  EXPECT_THAT(text, Not(HasSubstr("kernels")));
}

TEST(Console, CountsOneInTheSingular) {
  EXPECT_EQ(describeTotals(Tally({verdictOf(Status::kKnownFault, {})})),
            "1 verdict, 0 failed, 1 known fault. No GPU was tested");
}

TEST(ProgressBar, GivesALogFewerAndFewerLines) {
  std::array<char, 256> log{};
  std::FILE* stream = fmemopen(log.data(), log.size(), "w");
  ProgressBar bar(stream);
  const auto start = ProgressBar::Clock::now();
  for (int second = 0; second < 10; ++second) bar.draw(second, 10, second / 7, start + std::chrono::seconds(second));
  std::fclose(stream);
  EXPECT_STREQ(log.data(), "progress: 1 of 10 tests\nprogress: 3 of 10 tests\nprogress: 7 of 10 tests, 1 failure\n");
}

}  // namespace
}  // namespace gpuconform
