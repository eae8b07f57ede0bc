// Measures what the tiers cover, from their case lists.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "fixtures/catalog.h"
#include "gpuconform/ops/case_text.h"
#include "src/inputs/memory_need.h"
#include "suites/spaces/spaces.h"
#include "support.h"

namespace gpuconform {
namespace {

using ::testing::IsEmpty;

const std::vector<Case>& defaultTier() {
  static const std::vector<Case> cases = builtInCases(Tier::kDefault, 1);
  return cases;
}

std::vector<Case> casesIn(const Space& space, std::vector<Case> cases) {
  std::erase_if(cases, [&](const Case& anyCase) { return anyCase.index() != space.bases[0].index(); });
  return cases;
}

// The combinations that a tier lacks, by the reason.
struct Gaps {
  std::vector<std::string> tooLarge;
  std::vector<std::string> contradictory;
  std::vector<std::string> unexplained;
};

Gaps gapsOf(const Space& space, const Goal& goal, const std::vector<Case>& cases) {
  Gaps gaps;
  for (const Combination& missing : coverageOf(space, goal, casesIn(space, cases)).missing()) {
    const std::optional<Cost> cost = costOfShowing(space, missing, goal.precision);
    auto& list = !cost ? gaps.contradictory : (cost->isWithin(goal.limit) ? gaps.unexplained : gaps.tooLarge);
    list.push_back(nameOf(space, missing));
  }
  return gaps;
}

// Written out, so that a pair which the generator merely fails to build cannot pass for impossible.
bool isKnownToContradict(const std::string& pair) {
  static const std::regex known(
      "batch=1 batch_gap=some|[ck]=1 groups=(several|depthwise)|[mn]=1 data=nonfinite|trans=n self=true|[mn]=[01] "
      "self=true"
      "|[mk]=1 pattern=empty_rows|pattern=empty_rows data=nonfinite"
      // A row is no longer than k, and a diagonal has one entry in it. Few short rows may hold nothing.
      "|(k=\\S+|sizes=(whole_tiles|ragged)) row_length=([2-9]|\\d\\d)\\S+|row_length=[^0]\\S+ pattern=(anti)?diagonal"
      "|[mn]=(1|2..7) row_length=0..1");
  return std::regex_match(pair, known);
}

bool isKnownToContradictInNarrowTypes(const std::string& pair) {
  static const std::regex known(
      "data=ties out=float|fn=argmax out=\\S+"
      // The rounding of the output hides one term of a long sum that is not exact, and of a long sum of squares.
      "|[cknhw]=\\d{4,}\\S+ (alpha|beta)=other|n=1 k=\\S+");
  return std::regex_match(pair, known);
}

TEST(Coverage, HasEveryPairInTheDefaultTier) {
  for (const SpaceOf spaceOf : registeredSpaces()) {
    for (const Goal& goal : goalsOf(Tier::kDefault)) {
      const std::optional<Space> space = spaceFor(spaceOf, goal);
      if (!space) continue;
      const std::string name = fmt::format("{} {}", opNameOf(space->bases[0]), nameOf(goal.precision));
      Gaps gaps = gapsOf(*space, goal, defaultTier());
      if (goal.view == View::kFine) {
        fmt::print("{}\n  too large: {}\n  contradictory: {}\n", name, fmt::join(gaps.tooLarge, "; "),
                   fmt::join(gaps.contradictory, "; "));
      }
      EXPECT_THAT(gaps.unexplained, IsEmpty()) << name;
      std::erase_if(gaps.contradictory, isKnownToContradict);
      if (!isWide(goal.precision)) std::erase_if(gaps.contradictory, isKnownToContradictInNarrowTypes);
      EXPECT_THAT(gaps.contradictory, IsEmpty()) << name;
    }
  }
  EXPECT_EQ(registeredSpaces().size(), opNames().size());
}

TEST(Coverage, HasEveryTripleInTheFullTierUnderAnySeed) {
  const std::vector<Case> cases = builtInCases(Tier::kFull, 77);
  for (const SpaceOf spaceOf : registeredSpaces()) {
    for (const Goal& goal : goalsOf(Tier::kFull)) {
      const std::optional<Space> space = spaceFor(spaceOf, goal);
      if (!space) continue;
      EXPECT_THAT(gapsOf(*space, goal, cases).unexplained, IsEmpty()) << opNameOf(space->bases[0]);
    }
  }
}

TEST(Coverage, WouldMissPairsWithoutTheArrays) {
  const Goal goal = goalsOf(Tier::kDefault)[0];
  const Gaps gaps = gapsOf(gemmSpace(goal.view, goal.precision), goal, writtenCases(Tier::kDefault, 1));
  EXPECT_THAT(gaps.unexplained,
              ::testing::IsSupersetOf({"trans=tn alpha=other", "n=65..127 beta=1", "k=512..1023 trans=nn"}));
}

TEST(Coverage, CountsNoPairInACaseThatCannotShowAFault) {
  const Space space = gemmSpace(View::kFine, Precision::kFloat);
  const auto covers = [&](const std::string& settings) {
    const Goal goal = goalsOf(Tier::kDefault)[0];
    const auto missing = coverageOf(space, goal, {caseOf("gemm float n=9 trans=tn beta=1 " + settings)}).missing();
    return std::ranges::none_of(missing,
                                [&](const Combination& each) { return nameOf(space, each) == "trans=tn beta=1"; });
  };
  EXPECT_TRUE(covers("m=9 k=9"));
  EXPECT_TRUE(covers("m=9 k=9 data=spike_a"));
  for (const char* blind : {"m=0 k=9", "m=9 k=0", "m=9 k=1", "m=9 k=9 alpha=0", "m=9 k=9 data=ones",
                            "m=9 k=9 a_density=0", "m=9 k=9 data=spike_a alpha=0.7", "m=9 k=999999"}) {
    EXPECT_FALSE(covers(blind)) << blind;
  }
}

TEST(Coverage, CountsNoPairOnTheExtremeValuesOfADivision) {
  const Space space = modulusSpace(View::kFine, Precision::kFloat);
  const auto covers = [&](const std::string& family) {
    const Case anyCase = caseOf("modulus float count=640 rule=trunc fence=end data=" + family);
    return std::ranges::none_of(coverageOf(space, goalsOf(Tier::kDefault)[0], {anyCase}).missing(),
                                [&](const Combination& each) { return nameOf(space, each) == "rule=trunc fence=end"; });
  };
  EXPECT_TRUE(covers("near_multiple"));
  EXPECT_FALSE(covers("special"));
  EXPECT_FALSE(covers("wide"));
}

// Without the factors, whose mistakes the tests above would share.
TEST(Coverage, JoinsAnyTwoOctavesOfGemmThatFit) {
  std::set<std::tuple<int, int, int>> seen;
  for (const Case& anyCase : defaultTier()) {
    const auto* op = partOf<Gemm>(anyCase);
    if (op == nullptr || op->alpha == 0 || op->m * op->n * op->k == 0) continue;
    const std::array octaves = {std::ilogb(op->m), std::ilogb(op->n), std::ilogb(op->k)};
    for (const int first : {0, 1, 2}) seen.insert({first, octaves[first], octaves[(first + 1) % 3]});
  }
  for (const int first : {0, 1, 2}) {
    for (int i = 8; i < 16; ++i) {
      for (int j = 8; j < 16 && i + j < 26; ++j)
        EXPECT_TRUE(seen.contains({first, i, j})) << first << " " << i << " " << j;
    }
  }
}

TEST(Coverage, ReachesGemmKernelsForWideTilesAndForLargeSizesUnderEachTransposition) {
  std::set<std::pair<std::string, Transposes>> seen;
  for (const Case& anyCase : defaultTier()) {
    const auto* op = partOf<Gemm>(anyCase);
    if (op == nullptr || op->alpha == 0 || op->m * op->n * op->k == 0) continue;
    if ((op->m | op->n | op->k) % 256 == 0) seen.insert({"tiles", op->trans});
    if (std::min({op->m, op->n, op->k}) >= 1024) seen.insert({"large", op->trans});
  }
  EXPECT_EQ(seen.size(), 2 * namesOf(Transposes{}).size());
}

Status statusWithLostTerms(const Case& anyCase) {
  const Attempt attempt(caseText(anyCase));
  Array actual = attempt.reference.expected().clone();
  for (const Index position : spreadPositions(actual.size(), 200)) {
    Sum sum = attempt.sums().sumAt(position);
    if (sum.terms.empty() || attempt.sums().expected().isPoisoned(position)) continue;
    // One of middling size: the last may be small by chance, and a spike would show in any case.
    const auto middle = sum.terms.begin() + std::ssize(sum.terms) / 2;
    std::ranges::nth_element(sum.terms, middle, {}, [](const Term& term) { return std::abs(term.left * term.right); });
    sum.terms.erase(middle);
    actual.set(position, static_cast<double>(exactValue(sum)));
  }
  const Array output = actual.pattern() ? actual : attempt.output;
  if (!actual.pattern()) copyElements(actual, output);
  return judge(attempt.reference, output, attempt.standard()).status;
}

TEST(Coverage, CountsOnlyCasesWithAResultThatShowsALostTerm) {
  std::map<Precision, int> examined;
  for (const SpaceOf spaceOf : registeredSpaces()) {
    for (const Goal& goal : goalsOf(Tier::kDefault)) {
      const std::optional<Space> space = goal.view == View::kFine ? spaceFor(spaceOf, goal) : std::nullopt;
      if (!space || partOf<SumOp>(space->bases[0]) == nullptr) continue;
      for (const Case& anyCase : casesIn(*space, defaultTier())) {
        if (precisionOf(anyCase) != goal.precision || !featuresOf(anyCase).empty()) continue;
        // With no picks, it asks whether the case hides everything.
        if (!Profile(*space, anyCase).shows({}) || storageBytes(anyCase) > 3e4) continue;
        EXPECT_EQ(statusWithLostTerms(anyCase), Status::kFail) << caseText(anyCase);
        ++examined[goal.precision];
      }
    }
  }
  for (const Precision type : kInputTypes) EXPECT_GT(examined[type], isWide(type) ? 500 : 15) << nameOf(type);
}

TEST(HugeTier, PassesEachLimitOf32BitsWithinAnEntryAndInTheTotalOnly) {
  std::set<std::string> reached;
  for (const Case& anyCase : builtInCases(Tier::kHuge, 1)) {
    const std::string op(opNameOf(anyCase));
    const double width = formatOf(precisionOf(anyCase)).bytes;
    for (const Operand& operand : operandsOf(anyCase)) {
      const double total = static_cast<double>(operand.sparsity ? operand.layout.count() : operand.layout.span());
      if (operand.sparsity && partOf<SparseOp>(anyCase)->density < 1) continue;
      const bool hasEntries = operand.layout.rank() > 2 && operand.name != "dw" && operand.name != "filter";
      const double entry = hasEntries ? total / static_cast<double>(operand.layout.shape[0]) : total;
      if (entry * width > 0x1p32) reached.insert(op + " bytes within");
      if (entry > 0x1p32) reached.insert(op + " elements within");
      if (entry * width < 0x1p31 && total * width > 0x1p32) reached.insert(op + " bytes in total");
      if (entry * width < 0x1p31 && total > 0x1p32) reached.insert(op + " elements in total");
    }
  }
  for (const std::string_view name : opNames()) {
    const std::string op(name);
    const bool isCsrOnly = op == "spmv" || op == "spgemm";  // whose indices have 32 bits
    const bool hasEntries = op == "gemm" || op.starts_with("conv_");
    EXPECT_TRUE(reached.contains(op + " bytes within")) << op;
    EXPECT_TRUE(isCsrOnly || reached.contains(op + " elements within")) << op;
    EXPECT_TRUE(!hasEntries ||
                (reached.contains(op + " bytes in total") && reached.contains(op + " elements in total")))
        << op;
  }
}

// A walk that takes two sizes along can square the cost, and its reference then runs for weeks.
TEST(FullTier, HasNoCaseThatTakesForEver) {
  const std::vector<Case> written = writtenCases(Tier::kFull, 1);
  for (const SpaceOf spaceOf : registeredSpaces()) {
    const Space space = spaceOf(View::kFine, Precision::kBfloat16);
    for (const Case& anyCase : casesIn(space, written))
      EXPECT_LT(space.costOf(anyCase).terms, 1e12) << caseText(anyCase);
  }
}

// Some kernels for backward data spread each element of the map, which costs as much as the forward pass.
TEST(FullTier, HasNoConvolutionWhoseForwardPassTakesForEver) {
  for (const Case& anyCase : writtenCases(Tier::kFull, 1)) {
    const std::optional<Convolution> geometry = convolutionOf(anyCase);
    if (!geometry) continue;
    ConvForward forward;
    static_cast<Convolution&>(forward) = *geometry;
    EXPECT_LT(termCountOf(forward), 1e12) << caseText(anyCase);
  }
}

TEST(FullTier, HoldsTheNetlibGrid) {
  std::map<std::string_view, int> counts;
  for (const Case& anyCase : writtenCases(Tier::kFull, 1)) {
    static const std::regex netlib(
        "(gemm|syrk) (float|double)( [mnk]=[012359])+( trans=\\w+)?( fill=\\w+)?( alpha=0(\\.7)?)?( beta=1(\\.3)?)? "
        "ld_pad=1");
    counts[opNameOf(anyCase)] += std::regex_match(caseText(anyCase), netlib) ? 1 : 0;
  }
  EXPECT_EQ(counts["gemm"], 2 * 6 * 6 * 6 * 3 * 3 * 4);
  EXPECT_EQ(counts["syrk"], 2 * 6 * 6 * 3 * 3 * 6);
}

}  // namespace
}  // namespace gpuconform
