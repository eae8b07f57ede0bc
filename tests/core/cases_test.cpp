#include <algorithm>
#include <set>

#include "fixtures/catalog.h"
#include "gpuconform/ops/case_text.h"
#include "src/engine/shrink.h"
#include "src/inputs/memory_need.h"
#include "support.h"

namespace gpuconform {
namespace {

using ::testing::IsEmpty;

std::vector<Array> inputsOf(const std::string& text, std::uint64_t seed = 1) { return makeInputs(caseOf(text), seed); }

std::uint64_t fingerprintOf(const std::string& text, std::uint64_t seed = 1) {
  std::uint64_t hash = 0;
  for (const Array& operand : inputsOf(text, seed)) hash = hashOf(hash, fingerprint(operand));
  return hash;
}

// Rerun lines in old reports depend on these.
TEST(Generators, GiveTheSameBitsOnAnyMachine) {
  EXPECT_EQ(fingerprintOf("gemm float m=5 n=4 k=33 beta=1"), 0xC0FF928AE1C015B5U);
  EXPECT_EQ(fingerprintOf("syrk double n=5 k=33 data=cross"), 0x1CAE89086B4733E8U);
  EXPECT_EQ(fingerprintOf("spmv double m=30 k=40 columns=shuffled data=spike_a"), 0x91C4903E6F60EECFU);
  EXPECT_EQ(fingerprintOf("modulus float count=100 data=near_multiple"), 0xC7D06D7C5E43B3A4U);
}

TEST(Generators, FollowTheSeed) {
  for (const char* text : {"gemm float m=5 n=4 k=3", "spmv float m=30 k=40 data=ones", "modulus float count=9"}) {
    EXPECT_NE(fingerprintOf(text, 1), fingerprintOf(text, 2)) << text;
  }
}

TEST(Generators, OnlyRearrangeStorageForLayoutsPaddingAndColumnOrder) {
  const std::vector<std::pair<std::string, std::string>> pairs = {
      {"gemm float m=5 n=4 k=9 batch=2 a_density=0.5", " trans=tt ld_pad=3 offset=1 batch_gap=2"},
      {"spmm float m=20 k=30 n=3 density=0.4", " columns=shuffled layout=row ld_pad=2"},
      {"spgemm double m=20 k=30 n=9 density=0.4", " a_columns=reversed b_columns=shuffled"},
      {"conv_backward_filter float n=2 c=3 h=5 w=4 k=2 r=2 s=2", " layout=nhwc offset=1"}};
  for (const auto& [text, storage] : pairs) {
    for (const char* data : {" data=signed", " data=spike_a"}) {
      const std::string plain = text + data;
      const std::vector<Array> one = inputsOf(plain);
      const std::vector<Array> other = inputsOf(plain + storage);
      for (const int factor : {0, 1}) {
        EXPECT_EQ(denseValuesOf(one[factor]), denseValuesOf(other[factor])) << plain;
        EXPECT_NE(fingerprint(one[factor]), fingerprint(other[factor])) << plain;
      }
    }
  }
}

TEST(Generators, KeepColumnZeroAtEveryWidth) {
  const std::vector<double> narrow = resultOf("spmm float m=9 k=30 n=1 density=0.5 data=int8");
  const std::vector<double> wide = resultOf("spmm float m=9 k=30 n=33 density=0.5 data=int8");
  for (int row = 0; row < 9; ++row) EXPECT_EQ(narrow[row], wide[33 * row]);
}

TEST(Generators, PoisonPaddingAndAnOutputThatMustNotBeRead) {
  const std::vector<Array> inputs = inputsOf("gemm double m=1 n=1 k=2 ld_pad=1 offset=1");
  const Array& a = inputs[0];
  EXPECT_THAT((std::vector{a.isPoisoned(0), a.isPoisoned(1), a.isPoisoned(2), a.isPoisoned(3)}),
              ElementsAre(true, false, true, false));
  EXPECT_TRUE(inputs[2].isPoisoned(1));
}

TEST(Generators, StoreAboutTheShareOfEntriesThatIsAsked) {
  EXPECT_NEAR(inputsOf("spmv float m=1000 k=1000 density=0.02")[0].size(), 20'000, 600);
  EXPECT_EQ(inputsOf("spmv float m=10 k=10 density=1")[0].size(), 100);
  EXPECT_EQ(inputsOf("spmv float m=10 k=10 density=0")[0].size(), 0);
}

std::set<std::string> textsOf(Tier tier) {
  std::set<std::string> texts;
  for (const Case& anyCase : builtInCases(tier, 1)) texts.insert(caseText(anyCase));
  return texts;
}

TEST(Tiers, EachIncludeTheOneBefore) {
  EXPECT_TRUE(std::ranges::includes(textsOf(Tier::kDefault), textsOf(Tier::kSmoke)));
  EXPECT_TRUE(std::ranges::includes(textsOf(Tier::kFull), textsOf(Tier::kDefault)));
}

TEST(Tiers, EachCoverEveryOp) {
  for (const Tier tier : {Tier::kSmoke, Tier::kHuge}) {
    std::set<std::string_view> ops;
    for (const Case& anyCase : builtInCases(tier, 1)) ops.insert(opNameOf(anyCase));
    EXPECT_EQ(ops.size(), opNames().size()) << nameOf(tier);
  }
}

TEST(Tiers, HoldOnlyValidCasesThatTheirTextReproduces) {
  for (const Tier tier : {Tier::kFull, Tier::kHuge}) {
    for (const std::string& text : textsOf(tier)) {
      EXPECT_NO_THROW(checkCase(parseCase(text))) << text;
      EXPECT_EQ(caseText(parseCase(text)), text);
    }
  }
}

// The written cases of the smoke and default tiers that are `wanted` and `isFlawed`. Those of many megabytes are left
// out: they repeat smaller ones with one size raised.
template <class Wanted, class IsFlawed>
std::string flawedCases(Wanted wanted, IsFlawed isFlawed) {
  std::string flawed;
  int examined = 0;
  for (const Case& anyCase : writtenCases(Tier::kDefault, 1)) {
    if (storageBytes(anyCase) > 4e6 || !wanted(anyCase)) continue;
    ++examined;
    if (isFlawed(*anyReferenceOf(anyCase))) flawed += caseText(anyCase) + "\n";
  }
  EXPECT_GT(examined, 0);
  return flawed;
}

bool hasProducts(const Case& anyCase) {
  const auto isBlank = [](const Operand& operand) { return operand.density == 0 || operand.layout.count() == 0; };
  return partOf<SumOp>(anyCase) != nullptr && partOf<SumOp>(anyCase)->alpha != 0 &&
         std::ranges::none_of(operandsOf(anyCase), isBlank);
}

template <class Predicate>
bool anyExpected(const Reference& reference, Predicate holds) {
  const Array& expected = reference.expected();
  for (Index i = 0; i < expected.size(); ++i) {
    if (!expected.isPoisoned(i) && holds(expected[i])) return true;
  }
  return false;
}

TEST(DefaultTier, HasNoCaseThatASubjectCouldPassWithoutComputing) {
  const auto shouldHaveAResult = [](const Case& anyCase) {
    const auto* division = partOf<DivisionOp>(anyCase);
    return division == nullptr ? hasProducts(anyCase) : division->count > 0 && !hasSources(anyCase);
  };
  const auto isVacuous = [](const Reference& reference) {
    return !anyExpected(reference, [](double value) { return value != 0 && std::isfinite(value); });
  };
  EXPECT_THAT(flawedCases(shouldHaveAResult, isVacuous), IsEmpty());
}

TEST(DefaultTier, HasNoNonfiniteCaseWhoseResultIsAllFinite) {
  const auto isNonfinite = [](const Case& anyCase) {
    const auto* reduce = partOf<Reduce>(anyCase);
    const bool givesPositions = reduce != nullptr && reduce->fn == Reduction::kArgmax;
    return partOf<Op>(anyCase)->data == Family::kNonfinite && !givesPositions;
  };
  const auto isAllFinite = [](const Reference& reference) {
    return !anyExpected(reference, [](double value) { return !std::isfinite(value); });
  };
  EXPECT_THAT(flawedCases(isNonfinite, isAllFinite), IsEmpty());
}

// Elements that are not order-free fall back on the yardstick, and nothing else would tell.
TEST(DefaultTier, HasExactCasesThatAreOrderFreeOnMostElements) {
  const auto isExact = [](const Case& anyCase) { return hasProducts(anyCase) && termsOf(anyCase) == Terms::kExact; };
  const auto isMostlyInexact = [](const Reference& reference) {
    const bool hasRandomSigns = partOf<Op>(reference.anyCase())->data == Family::kInt8;
    const SumReference& sums = sumsOf(reference);
    const Indices sample = spreadPositions(sums.expected().size(), 32);
    const auto orderFree = std::ranges::count_if(sample, [&](Index position) {
      return sums.expected().isPoisoned(position) ||
             isOrderFree(sums.sumAt(position), sums.precision(), hasRandomSigns);
    });
    return 2 * orderFree < std::ssize(sample);
  };
  EXPECT_THAT(flawedCases(isExact, isMostlyInexact), IsEmpty());
}

template <class Op, class Fails>
std::string shrunk(const std::string& text, Fails fails) {
  return caseText(shrink(caseOf(text), [&](const Case& anyCase) {
    checkCase(anyCase);
    return fails(std::get<Op>(anyCase));
  }));
}

TEST(Shrink, FindsTheFirstSizePastALimit) {
  EXPECT_EQ(shrunk<Spmm>("spmm float m=8 k=8 n=2097153", [](const Spmm& op) { return op.n > 65535 * 16; }),
            "spmm float m=1 k=1 n=1048561");
}

TEST(Shrink, KeepsOnlyTheSettingsThatMatter) {
  EXPECT_EQ(shrunk<Gemm>("gemm double m=64 n=33 k=70 trans=nt alpha=0.7 beta=1.3 ld_pad=3 batch=9 data=cross",
                         [](const Gemm& op) { return op.beta != 0 && op.batch > 1; }),
            "gemm double m=1 n=1 k=1 beta=1.3 batch=2");
}

TEST(Shrink, FollowsAFaultInATilesRemainder) {
  EXPECT_EQ(shrunk<Gemm>("gemm float m=3 n=3 k=431", [](const Gemm& op) { return op.k > 32 && op.k % 32 == 15; }),
            "gemm float m=1 n=1 k=47");
}

TEST(Shrink, LowersSizesThatAreTiedTogether) {
  EXPECT_EQ(shrunk<ConvBackwardFilter>("conv_backward_filter float n=2 c=24 h=6 w=6 k=24 r=3 s=3 groups=24",
                                       [](const ConvBackwardFilter& op) { return op.groups > 1 && op.r > 1; }),
            "conv_backward_filter float n=1 c=2 h=2 w=1 k=2 r=2 s=1 groups=2");
}

}  // namespace
}  // namespace gpuconform
