#include "src/engine/spreading.h"

#include <gmock/gmock.h>

#include "fixtures/catalog.h"

namespace gpuconform {
namespace spreading_test {

std::vector<std::size_t> inTurn(std::size_t variants, std::size_t turns, std::uint64_t seed) {
  const std::vector<bool> isInTurn = variantsInTurn(variants, turns, "a case", seed);
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < variants; ++i) {
    if (isInTurn[i]) numbers.push_back(i);
  }
  return numbers;
}

TEST(Spreading, ReachesEachVariantOnceInFourSeeds) {
  std::vector<int> runs(30);
  for (std::uint64_t seed = 7; seed < 11; ++seed) {
    EXPECT_THAT(inTurn(30, 4, seed), testing::SizeIs(testing::AnyOf(7, 8)));
    for (const std::size_t variant : inTurn(30, 4, seed)) ++runs[variant];
  }
  EXPECT_THAT(runs, testing::Each(1));
}

TEST(Spreading, LeavesFewVariantsAlone) { EXPECT_EQ(inTurn(7, 4, 1).size(), 7); }

TEST(Spreading, LeavesNoSeedWithoutAVariant) {
  std::set<std::size_t> reached;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    ASSERT_EQ(inTurn(9, 16, seed).size(), 1);
    reached.insert(inTurn(9, 16, seed).front());
  }
  EXPECT_EQ(reached.size(), 9);
}

// 1 where every variant runs.
std::size_t turnsAt(const std::string& op, const std::string& size) {
  static const auto turns = turnsInFullTier(1);
  const auto found = std::ranges::find_if(turns, [&](const auto& each) {
    return each.first.starts_with(op) && each.first.find(size) != std::string::npos;
  });
  return found == turns.end() ? 1 : found->second;
}

TEST(Spreading, IsForTheLongSumsThatTheFullTierAdds) {
  EXPECT_EQ(turnsAt("gemm", " k=16777217"), 16);
  EXPECT_EQ(turnsAt("gemm", " k=1048561"), 4);
  EXPECT_EQ(turnsAt("gemm", " m=16777217"), 1);
  EXPECT_EQ(turnsAt("gemm", " k=2097153"), 1);
}

TEST(Spreading, IsForLongFiltersThatMostlyMeetPadding) { EXPECT_EQ(turnsAt("conv_backward_data", " r=16777217"), 16); }

TEST(Spreading, IsForVeryManyGroups) {
  EXPECT_EQ(turnsAt("conv_backward_filter", " groups=65536 "), 4);
  EXPECT_EQ(turnsAt("conv_backward_filter", " groups=512"), 1);
}

}  // namespace spreading_test
}  // namespace gpuconform
