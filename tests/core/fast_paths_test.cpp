// Each shortcut against the slow way to the same answer.

#include <omp.h>

#include "src/diagnosis/evidence.h"
#include "src/inputs/draw.h"
#include "src/inputs/sparse_pattern.h"
#include "src/oracle/sum/screen.h"
#include "src/support/cpu.h"
#include "src/support/hash.h"
#include "src/support/parallel.h"
#include "support.h"

namespace gpuconform {
namespace {

template <class Function>
auto onThreads(int threads, Function function) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(threads);
  auto result = function();
  omp_set_num_threads(before);
  return result;
}

// Large enough to be cut into tiles along each size in turn.
class TiledProduct : public ::testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(
    Reference, TiledProduct,
    ::testing::Values("gemm float m=530 n=301 k=300 trans=nt ld_pad=1", "gemm double m=70001 n=3 k=2 trans=tn offset=1",
                      "gemm float m=1 n=70001 k=5 trans=tt", "gemm double m=3 n=2 k=100003",
                      "gemm float m=2 n=1 k=3 batch=20001 batch_gap=1", "syrk float n=300 k=270 fill=upper trans=t",
                      "spmv double m=50001 k=9 density=0.6 trans=t", "spmm float m=300 k=200 n=301 layout=row",
                      "spmm double m=700 k=300 n=19 density=0.3 ld_pad=1 columns=shuffled",
                      "spgemm float m=301 k=90 n=200 density=0.2 pattern=empty_rows",
                      "conv_backward_filter float n=3 c=70 h=17 w=15 k=9 r=3 s=3 pad=1,2 stride=1,2 flip=true",
                      "conv_backward_filter double n=3 c=70 h=17 w=15 k=18 r=3 s=3 pad=1 groups=2 layout=nhwc",
                      "conv_backward_filter float n=9 c=2 d=9 h=41 w=40 k=3 t=2 r=1 s=2 dilation=2,1,3 pad=1",
                      "conv_backward_filter float n=1 c=9001 h=2 w=2 k=9001 r=2 s=1 groups=9001",
                      "conv_backward_filter double n=2 c=1 h=1 w=1 k=70001 r=1 s=1"));

TEST_P(TiledProduct, EqualsTheDefinitionOnIntegers) {
  const SumReference reference = referenceOf(std::string(GetParam()) + " data=int8");
  const Array& expected = reference.expected();
  Indices positions = spreadPositions(expected.size(), 300);
  positions.insert(positions.end(), {0, expected.size() - 1});
  for (const Index i : positions) {
    if (expected.isPoisoned(i)) continue;
    ASSERT_EQ(expected[i], exactValue(reference.sumAt(i))) << "at " << i;
  }
}

TEST_P(TiledProduct, HasTheSameBitsOnAnyNumberOfThreads) {
  const auto hashOfResult = [] { return fingerprint(referenceOf(GetParam()).expected()); };
  EXPECT_EQ(onThreads(1, hashOfResult), onThreads(3, hashOfResult));
}

TEST(CommonTermCount, IsGivenOnlyWhereEveryElementHasIt) {
  EXPECT_EQ(referenceOf("gemm float m=5 n=4 k=33").commonTermCount(), 33);
  EXPECT_EQ(referenceOf("gemm float m=5 n=4 k=33 beta=2").commonTermCount(), 34);
  EXPECT_EQ(referenceOf("conv_backward_filter float n=2 c=1 h=4 w=4 k=1 r=2 s=2").commonTermCount(), 18);
  for (const char* text : {"gemm float m=5 n=4 k=33 b_density=0.9", "gemm float m=5 n=4 k=33 alpha=0",
                           "gemm float m=5 n=4 k=33 data=nonfinite", "gemm float a=1;2 b=3 c=1;0 beta=1",
                           "spmv float m=5 k=33", "conv_backward_filter float n=2 c=1 h=4 w=4 k=1 r=2 s=2 pad=0,1"}) {
    EXPECT_EQ(referenceOf(text).commonTermCount(), std::nullopt) << text;
  }
}

class ByLines : public ::testing::TestWithParam<const char*> {
 protected:
  ByLines() : attempt(GetParam()), standard(attempt.standard()), bounds(attempt.reference.anyCase(), standard) {}

  [[nodiscard]] double allowedAt(Index position) const {
    const Magnitudes sizes = magnitudesOf(attempt.sums().sumAt(position));
    const double expected = attempt.reference.expected()[position];
    const long double scale = std::abs(expected) + 2 * sizes.euclidean;
    return bounds.limit(Terms::kRandomSign, static_cast<double>(sizes.nonzero)).threshold * static_cast<double>(scale);
  }

  Attempt attempt;
  Standard standard;
  SumBounds bounds;
};

INSTANTIATE_TEST_SUITE_P(
    Screen, ByLines,
    ::testing::Values("gemm float m=40 n=33 k=300", "gemm float m=33 n=40 k=1100 trans=tt alpha=-3",
                      "gemm double m=40 n=33 k=300 data=large", "gemm float m=40 n=33 k=300 data=small",
                      "gemm double m=300 n=4 k=300 data=positive", "syrk float n=50 k=400 fill=lower"));

TEST_P(ByLines, NoScaleIsBelowTheFloorOfItsEstimate) {
  const std::optional<LineScales>& lines = attempt.sums().lineScales();
  ASSERT_TRUE(lines);
  const Array& scales = attempt.sums().scales(Norm::kEuclidean);
  std::vector<double> estimates(scales.size());
  lines->write(0, 7, estimates.data());
  lines->write(7, scales.size() - 7, &estimates[7]);
  for (Index i = 0; i < scales.size(); ++i) {
    if (attempt.reference.expected().isPoisoned(i)) continue;
    ASSERT_GE(scales[i], lines->floor * estimates[i]) << "at " << i;
    ASSERT_NEAR(estimates[i], scales[i], 0.12 * scales[i]) << "at " << i;
  }
}

TEST_P(ByLines, ReportsWhatTheProductsWould) {
  const Array& actual = attempt.output;
  for (Index i = 0; i < actual.size(); ++i) {
    if (!actual.isPoisoned(i)) actual.set(i, plainSum(attempt.sums().sumAt(i), actual.precision(), 2));
  }
  const Screening quick = screenSums(attempt.sums(), bounds, actual);
  const Screening slow = screenByProducts(attempt.sums(), bounds, actual);
  EXPECT_NE(quick.rmsOverQ, slow.rmsOverQ) << "the line scales were not used";
  EXPECT_NEAR(quick.rmsOverQ, slow.rmsOverQ, 0.005 * slow.rmsOverQ);
  EXPECT_NEAR(quick.rmsInUnits, slow.rmsInUnits, 0.005 * slow.rmsInUnits);
  EXPECT_NEAR(quick.worst.error, slow.worst.error, 0.03 * slow.worst.error);
  EXPECT_EQ(quick.worst.threshold, slow.worst.threshold);
  EXPECT_EQ(quick.measured, slow.measured);
}

// The estimate of that element is the furthest above its scale, so it would hide the most.
TEST_P(ByLines, FailsOneElementJustBeyondItsThreshold) {
  const Array& scales = attempt.sums().scales(Norm::kEuclidean);
  std::vector<double> excess(scales.size());
  attempt.sums().lineScales()->write(0, scales.size(), excess.data());
  for (Index i = 0; i < scales.size(); ++i) excess[i] = scales[i] > 0 ? excess[i] / scales[i] : 0;
  const Index position = std::ranges::max_element(excess) - excess.begin();
  const double expected = attempt.reference.expected()[position];
  attempt.output.set(position, expected + 0.9 * allowedAt(position));
  EXPECT_TRUE(screenSums(attempt.sums(), bounds, attempt.output).suspects.empty());
  attempt.output.set(position, expected + 1.02 * allowedAt(position));
  EXPECT_TRUE(screenSums(attempt.sums(), bounds, attempt.output).suspects[position]);
  const double beyondYardsticks = bounds.terms() == Terms::kRandomSign ? 1.02 : 1.5;
  EXPECT_EQ(attempt.statusWith(position, expected + beyondYardsticks * allowedAt(position)), Status::kFail);
  EXPECT_EQ(attempt.judgement().shown, position);
}

TEST(LineScales, LeaveAnRmsNearItsThresholdToTheProducts) {
  const Attempt attempt("gemm double m=40 n=33 k=300");
  const auto withAllAt = [&](double units) {
    for (Index i = 0; i < attempt.output.size(); ++i) {
      const double e = attempt.reference.expected()[i];
      const double scale = std::abs(e) + 2 * attempt.sums().scales(Norm::kEuclidean)[i];
      attempt.output.set(i, e + units * 0x1p-53 * std::sqrt(303) * scale);
    }
    return attempt.judgement();
  };
  EXPECT_EQ(withAllAt(0.495).status, Status::kPass);
  EXPECT_THAT(withAllAt(0.505).reason, HasSubstr("RMS"));
}

TEST(LineScales, RecordNoErrorWhereEveryElementRightlyOverflows) {
  const Attempt attempt("gemm float m=32 n=32 k=256 data=positive alpha=1e38");
  ASSERT_TRUE(attempt.sums().lineScales());
  ASSERT_EQ(attempt.output[0], kInfinity);
  EXPECT_EQ(attempt.judgement().error, 0);
}

TEST(LineScales, AreNotUsedWhereTermsAreMissingOrFew) {
  for (const char* settings :
       {"k=255", "k=300 a_density=0.9", "k=300 beta=1", "k=300 batch=2", "k=300 data=nonfinite"}) {
    EXPECT_FALSE(referenceOf(std::string("gemm float m=40 n=33 ") + settings).lineScales()) << settings;
  }
}

TEST(Judge, FindsOneWrongElementAtEitherEndOfAnyBlock) {
  for (const char* text : {"gemm float m=331 n=301 k=3 data=int8", "gemm double m=331 n=301 k=3",
                           "modulus float count=99631", "spgemm float m=331 k=3 n=301 density=1"}) {
    const Attempt attempt(text);
    attempt.reference.prepare();
    for (const Index position : {Index{0}, Index{255}, Index{256}, kBlockSize - 1, kBlockSize, Index{99630}}) {
      const double right = attempt.output[position];
      attempt.output.set(position, right + 1);
      EXPECT_THAT(attempt.judgement().isBad.from(0, 9), ElementsAre(position)) << text;
      attempt.output.set(position, right);
    }
    EXPECT_EQ(attempt.status(), Status::kPass) << text;
  }
}

TEST(Judge, PlacesALargeFailure) {
  const Attempt attempt("gemm float m=480 n=240 k=2 data=int8");
  for (Index column = 120; column < 240; ++column) {
    for (Index row = 20; row < 50; ++row) attempt.output.set(column * 480 + row, 0.5);
  }
  const Judgement judgement = attempt.judgement();
  EXPECT_EQ(detailsOf(attempt.reference, judgement).back(),
            "3,600 of 115,200 elements differ, in rows 20 to 49 and all columns from 120");
  std::vector<std::string> cells(24, std::string(24, '0'));
  cells[1] = "000000000000999999999999";
  cells[2] = "000000000000555555555555";
  EXPECT_EQ(mapOf(judgement)->cells, cells);
}

TEST(Judge, ArrangesALargeSparseResultWithUnsortedRows) {
  Attempt attempt("spgemm float m=331 k=3 n=301 density=0.9 data=int8");
  attempt.output = reorderColumns(attempt.output, Columns::kShuffled, 1);
  EXPECT_EQ(attempt.status(), Status::kPass);
  EXPECT_EQ(attempt.statusWith(attempt.output.size() - 1, 0.5), Status::kFail);
}

TEST(PositionSet, ListsItsMembersInOrder) {
  PositionSet positions(4 * kBlockSize);
  const Indices members = {0, 63, 64, kBlockSize - 1, 3 * kBlockSize, 4 * kBlockSize - 1};
  for (const Index member : members) positions.insert(member);
  positions.insert(63);
  positions.insert(2 * kBlockSize);
  positions.erase(2 * kBlockSize);
  EXPECT_EQ(positions.from(0, 99), members);
  EXPECT_THAT(positions.from(64, 2), ElementsAre(64, kBlockSize - 1));
  EXPECT_EQ(positions.size(), 6);
  EXPECT_EQ(positions.withRank(4), 3 * kBlockSize);
}

TEST(Remainder, EqualsFmodNextToMultiplesAndAtAnyMagnitude) {
  for (const std::string precision : {"float", "double"}) {
    for (const char* data : {"signed", "near_multiple", "wide", "special"}) {
      const auto reference =
          referenceOf<DivisionReference>("modulus " + precision + " rule=trunc count=20001 data=" + data);
      for (Index i = 0; i < reference.expected().size(); ++i) {
        const auto [x, y] = reference.operandsAt(i);
        ASSERT_TRUE(isIdentical(reference.expected()[i], std::fmod(x, y))) << x << " mod " << y;
      }
    }
  }
}

TEST(SignedUniform, RoundsAsAConversionDoes) {
  std::vector<std::uint64_t> draws = {0, 1, ~0ULL, 1ULL << 63, (1ULL << 63) - 1, (1ULL << 53) + 1, (1ULL << 53) + 3};
  for (std::uint64_t i = 0; i < 6400; ++i) draws.push_back(hashOf(0, i) >> i % 64);
  for (const std::uint64_t bits : draws) {
    ASSERT_EQ(signedUniform(bits), static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63) << bits;
  }
}

TEST(ParallelLoops, PassAnExceptionOnToTheCaller) {
  const auto failOnce = [](Index task) {
    if (task == 5) throw std::bad_alloc();
  };
  EXPECT_THROW(forEachTask(9, failOnce), std::bad_alloc);
}

TEST(Storage, IsNotHandedOutAgainWhileAViewHoldsIt) {
  const Layout layout = Layout::rowMajor({100'000});
  const Array view = Array(Precision::kFloat, layout).viewedAs(layout);
  EXPECT_NE(Array(Precision::kFloat, layout).storage<float>(), view.storage<float>());
}

TEST(Cpu, IsDescribedWithTheInstructionsInUse) {
  const char* wanted = std::getenv("GPUCONFORM_VECTOR_UNIT");
  const bool isBaseline = wanted != nullptr && std::string_view(wanted) == "baseline";
  EXPECT_THAT(describeCpu(),
              ::testing::MatchesRegex(isBaseline ? ".+ \\(baseline\\)" : ".+ \\((baseline|avx2|avx512)\\)"));
}

}  // namespace
}  // namespace gpuconform
