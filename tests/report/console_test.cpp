#include "gpuconform/report/console.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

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

}  // namespace
}  // namespace gpuconform
