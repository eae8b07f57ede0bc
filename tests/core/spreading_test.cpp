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
    const std::vector<VariantInfo> inTurn = variantsInTurn(numbered(30), "a case", seed);
    EXPECT_THAT(inTurn, testing::SizeIs(testing::AnyOf(7, 8)));
    for (const VariantInfo& variant : inTurn) reached.insert(variant.name);
  }
  for (const VariantInfo& variant : numbered(30)) EXPECT_EQ(reached.count(variant.name), 1);
}

TEST(Spreading, LeavesFewVariantsAlone) { EXPECT_EQ(variantsInTurn(numbered(7), "a case", 1).size(), 7); }

TEST(Spreading, IsForTheLongSumsThatTheFullTierAdds) {
  const auto areSpread = [spread = longSumsOfFullTier(1)](const std::string& sizes) {
    return std::ranges::any_of(
        spread, [&](const std::string& text) { return text.starts_with("gemm") && text.find(sizes) != text.npos; });
  };
  EXPECT_TRUE(areSpread(" k=16777217"));
  EXPECT_FALSE(areSpread(" m=16777217"));
  EXPECT_FALSE(areSpread(" k=2097153"));
}

TEST(Spreading, IsForLongFiltersThatMostlyMeetPadding) {
  EXPECT_TRUE(std::ranges::any_of(longSumsOfFullTier(1), [](const std::string& text) {
    return text.starts_with("conv_backward_data") && text.find(" r=16777217") != text.npos;
  }));
}

}  // namespace spreading_test
}  // namespace gpuconform
