#include "src/engine/spreading.h"

#include <gmock/gmock.h>

#include "fixtures/catalog.h"

namespace gpuconform {
namespace spreading_test {

std::vector<VariantInfo> numbered(int count) {
  std::vector<VariantInfo> variants(count);
  for (int i = 0; i < count; ++i) variants[i].name = std::to_string(i);
  return variants;
}

TEST(Spreading, ReachesEachVariantOnceInFourSeeds) {
  std::multiset<std::string> reached;
  for (std::uint64_t seed = 7; seed < 11; ++seed) {
    const std::vector<VariantInfo> inTurn = variantsInTurn(numbered(30), 4, "a case", seed);
    EXPECT_THAT(inTurn, testing::SizeIs(testing::AnyOf(7, 8)));
    for (const VariantInfo& variant : inTurn) reached.insert(variant.name);
  }
  for (const VariantInfo& variant : numbered(30)) EXPECT_EQ(reached.count(variant.name), 1);
}

TEST(Spreading, LeavesFewVariantsAlone) { EXPECT_EQ(variantsInTurn(numbered(7), 4, "a case", 1).size(), 7); }

TEST(Spreading, LeavesNoSeedWithoutAVariant) {
  std::set<std::string> reached;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    const std::vector<VariantInfo> inTurn = variantsInTurn(numbered(9), 16, "a case", seed);
    ASSERT_EQ(inTurn.size(), 1);
    reached.insert(inTurn.front().name);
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

}  // namespace spreading_test
}  // namespace gpuconform
