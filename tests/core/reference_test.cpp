#include <algorithm>

#include "support.h"

namespace gpuconform {
namespace {

using ::testing::Each;
using ::testing::IsNan;

TEST(GemmReference, MultipliesUnderEveryTransposition) {
  EXPECT_THAT(resultOf("gemm float a=1,2;3,4 b=5,6;7,8"), ElementsAre(19, 22, 43, 50));
  EXPECT_THAT(resultOf("gemm float a=1,2;3,4 b=5,6;7,8 trans=nt"), ElementsAre(17, 23, 39, 53));
  EXPECT_THAT(resultOf("gemm double a=1,2;3,4 b=5,6;7,8 trans=tn"), ElementsAre(26, 30, 38, 44));
  EXPECT_THAT(resultOf("gemm double a=1,2;3,4 b=5,6;7,8 trans=tt"), ElementsAre(23, 31, 34, 46));
}

TEST(GemmReference, AppliesAlphaAndBetaOnce) {
  EXPECT_THAT(resultOf("gemm float a=1;2 b=3,4 c=1,2;3,4 alpha=2 beta=-3"), ElementsAre(3, 2, 3, 4));
}

TEST(GemmReference, DoesNotReadTheOldResultWhenBetaIsZero) {
  EXPECT_THAT(resultOf("gemm float a=2 b=3 c=nan"), ElementsAre(6));
}

TEST(GemmReference, GivesZerosOrTheOldResultForAnEmptySum) {
  EXPECT_THAT(resultOf("gemm float m=1 n=2 k=0"), ElementsAre(0, 0));
  EXPECT_THAT(resultOf("gemm float k=0 beta=1 c=5,6"), ElementsAre(5, 6));
}

TEST(GemmReference, KeepsTheBitsThatTf32Loses) {
  EXPECT_THAT(resultOf("gemm float a=1024.5 b=1"), ElementsAre(1024.5));
}

TEST(GemmReference, ComputesEveryEntryOfAPaddedBatch) {
  EXPECT_THAT(resultOf("gemm float m=1 n=1 k=5 batch=3 batch_gap=2 ld_pad=1 offset=1 data=ones"), ElementsAre(5, 5, 5));
}

TEST(SyrkReference, MultipliesByTheTransposeOnEitherSide) {
  EXPECT_THAT(resultOf("syrk float a=1,2;3,4"), ElementsAre(5, 11, 11, 25));
  EXPECT_THAT(resultOf("syrk double a=1,2;3,4 trans=t"), ElementsAre(10, 14, 14, 20));
}

TEST(SyrkReference, FillsOneTriangleOnly) {
  EXPECT_THAT(resultOf("syrk float a=1,2;3,4 c=9,0;1,5 fill=lower alpha=-1 beta=1"), ElementsAre(4, IsNan(), -10, -20));
  EXPECT_THAT(resultOf("syrk float a=1,2;3,4 fill=upper"), ElementsAre(5, 11, IsNan(), 25));
}

TEST(SpmvReference, MultipliesByTheMatrixOrItsTranspose) {
  EXPECT_THAT(resultOf("spmv float a=1,0,2;0,0,0 x=3,4,5"), ElementsAre(13, 0));
  EXPECT_THAT(resultOf("spmv double a=0,2;3,0 x=5,7 trans=t"), ElementsAre(21, 10));
}

TEST(SpmvReference, ScalesTheOldValueOfAnEmptyRow) {
  EXPECT_THAT(resultOf("spmv float a=1,2;0,0 x=3,4 y=1,5 alpha=2 beta=-1"), ElementsAre(21, -5));
  EXPECT_THAT(resultOf("spmv float k=0 y=1,5 beta=1"), ElementsAre(1, 5));
}

TEST(SpmmReference, MultipliesInEitherLayoutAndColumnOrder) {
  EXPECT_THAT(resultOf("spmm float a=1,2;0,3 b=1,2,3;4,5,6"), ElementsAre(9, 12, 15, 12, 15, 18));
  EXPECT_THAT(resultOf("spmm double a=1,2;0,3 b=1,2,3;4,5,6 layout=row columns=reversed trans=t"),
              ElementsAre(1, 2, 3, 14, 19, 24));
}

TEST(SpgemmReference, StoresOnlyTheElementsThatHaveTerms) {
  const SumReference reference = referenceOf("spgemm float a=1,2;0,3 b=4,0;0,5 alpha=2");
  EXPECT_THAT(denseValuesOf(reference.expected()), ElementsAre(8, 20, 0, 30));
  EXPECT_THAT(reference.expected().pattern()->indptr, ElementsAre(0, 2, 3));
}

TEST(SpgemmReference, MultipliesAMatrixByItself) {
  EXPECT_THAT(resultOf("spgemm double a=1,2;0,3 trans=t self=true"), ElementsAre(1, 2, 2, 13));
}

TEST(ConvReference, SlidesTheGradientOverTheImage) {
  const std::string text = "conv_backward_filter float n=1 c=1 h=3 w=3 k=1 r=2 s=2 x=1,2,3;4,5,6;7,8,9 ";
  EXPECT_THAT(resultOf(text + "dy=1,0;0,10"), ElementsAre(51, 62, 84, 95));
  EXPECT_THAT(resultOf(text + "dy=1,0;0,10 flip=true"), ElementsAre(95, 84, 62, 51));
  EXPECT_THAT(resultOf(text + "dy=2 dilation=2"), ElementsAre(2, 6, 14, 18));
}

TEST(ConvReference, CountsTheBordersOfEveryGroup) {
  const std::vector<double> filter = {4, 6, 6, 6, 9, 9, 6, 9, 9};
  std::vector<double> filters;
  for (int group = 0; group < 24; ++group) filters.insert(filters.end(), filter.begin(), filter.end());
  const std::string text =
      "conv_backward_filter float n=1 c=24 h=6 w=6 k=24 r=3 s=3 stride=2 pad=1 groups=24 data=ones";
  EXPECT_EQ(resultOf(text), filters);
  EXPECT_EQ(resultOf(text + " layout=nhwc"), filters);
}

TEST(DivisionReference, GivesTheAnswersThatReportedFaultsMissed) {
  const std::vector<std::pair<std::string, float>> answers = {{"int_divide float x=-4.4 y=0.1", -45},
                                                              {"int_divide float x=1 y=0.1", 9},
                                                              {"int_divide float x=1 y=0.1 rule=naive", 10},
                                                              {"int_divide float x=169 y=13 scalar=right", 13},
                                                              {"int_divide double count=1 x=2401 y=49 scalar=left", 49},
                                                              {"int_divide float x=1 y=-2", -1},
                                                              {"int_divide float x=1 y=-2 rule=trunc", -0.0F},
                                                              {"int_divide float x=-1 y=0", -HUGE_VALF},
                                                              {"modulus float x=180 y=180", 0},
                                                              {"modulus float x=1e9 y=3.141592653589793", 1.024195F},
                                                              {"modulus float x=1e30 y=1e-30", 8.166816e-31F},
                                                              {"modulus float x=-1e-30 y=1", 1},
                                                              {"modulus float x=1 y=inf", 1},
                                                              {"modulus float x=-1 y=inf", HUGE_VALF},
                                                              {"modulus double x=-1 y=2", 1},
                                                              {"modulus double x=-1 y=2 rule=trunc", -1},
                                                              {"modulus float x=-1 y=1", 0},
                                                              {"modulus float x=2 y=-1", -0.0F}};
  for (const auto& [text, answer] : answers) {
    const double result = resultOf(text).at(0);
    EXPECT_EQ(result, answer) << text;
    EXPECT_EQ(std::signbit(result), std::signbit(answer)) << text;
  }
}

TEST(DivisionReference, GivesNanForAModulusByZero) {
  EXPECT_THAT(resultOf("modulus float x=1,0,-1 y=0,0,0"), Each(IsNan()));
}

TEST(DivisionReference, AgreesWithTheCodeThatChecksIt) {
  for (const std::string op : {"modulus float", "modulus double", "int_divide float", "int_divide double"}) {
    for (const char* rule : {" rule=floor", " rule=trunc", " rule=naive"}) {
      for (const char* data : {" data=special", " data=near_multiple", " data=wide"}) {
        const auto reference = referenceOf<DivisionReference>(op + rule + data + " count=1024");
        const Divider divider{reference.precision(), partOf<DivisionOp>(reference.anyCase())->rule};
        for (Index i = 0; i < 1024; ++i) {
          const double eigen = reference.expected()[i];
          const double other = reference.divide(divider, reference.operandsAt(i));
          ASSERT_TRUE(sameValue(eigen, other) && (eigen != 0 || std::signbit(eigen) == std::signbit(other)))
              << op << rule << data << " at " << i << ": " << eigen << " and " << other;
        }
      }
    }
  }
}

TEST(Sum, MeasuresItsTermsWithAlphaAndTheAddend) {
  const Sum sum{{{1, 1.5}, {-2, 1}, {0, 7}}, 2, 3, 4};
  EXPECT_EQ(exactValue(sum), 11);
  EXPECT_EQ(magnitudesOf(sum).absolute, 19);
  EXPECT_EQ(magnitudesOf(sum).euclidean, 13);
  EXPECT_EQ(magnitudesOf(sum).nonzero, 3);
}

TEST(Sum, KeepsWhatAPlainLoopLoses) {
  const Sum sum{{{0x1p100, 1}, {1, 1}, {-0x1p100, 1}}};
  EXPECT_EQ(exactValue(sum), 1);
  EXPECT_EQ(plainSum(sum, Precision::kDouble, 1), 0);
  EXPECT_EQ(plainSum(sum, Precision::kDouble, 2), 1);
}

TEST(Sum, IsOrderFreeWhileItsMagnitudesFitTheSignificand) {
  EXPECT_TRUE(isOrderFree({{{0x1p24 - 2, 1}, {1, 1}, {-1, 1}}}, Precision::kFloat));
  EXPECT_FALSE(isOrderFree({{{0x1p24, 1}, {1, 1}, {-1, 1}}}, Precision::kFloat));
  EXPECT_TRUE(isOrderFree({{{0x1p24, 1}, {1, 1}, {-1, 1}}}, Precision::kDouble));
}

TEST(Sum, IsOrderFreeWithOneRoundingButNotWithTwo) {
  EXPECT_TRUE(isOrderFree({{{0.1F, 0.3F}}}, Precision::kFloat));
  EXPECT_FALSE(isOrderFree({{{0.1F, 0.3F}}, 0.7F}, Precision::kFloat));
}

class EverySumOp : public ::testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(
    Reference, EverySumOp,
    ::testing::Values(
        "gemm float m=5 n=4 k=33 trans=tn ld_pad=2 offset=1 batch=2 batch_gap=3 alpha=2 beta=-3",
        "gemm double m=5 n=4 k=900 trans=nt a_density=0.3", "syrk float n=6 k=20 trans=t ld_pad=1 alpha=2 beta=-3",
        "syrk double n=6 k=20 fill=lower", "spmv float m=20 k=30 density=0.4 trans=t columns=shuffled offset=1 beta=1",
        "spmv double m=20 k=30 density=0.4 pattern=empty_rows",
        "spmm float m=9 k=30 n=4 density=0.4 layout=row ld_pad=1 beta=-1 pattern=stored_zeros",
        "spmm double m=9 k=30 n=4 density=0.4 trans=t columns=reversed",
        "spgemm float m=9 k=30 n=8 density=0.3 a_columns=shuffled b_columns=reversed alpha=2",
        "spgemm double m=9 k=30 n=9 density=0.3 trans=t self=true",
        "conv_backward_filter float n=2 c=4 h=7 w=6 k=6 r=3 s=2 stride=2,1 pad=1,2 dilation=1,2 groups=2 beta=1",
        "conv_backward_filter double n=2 c=2 d=4 h=5 w=6 k=3 t=2 r=3 s=2 pad=1 layout=nhwc flip=true offset=1"));

TEST_P(EverySumOp, EigenEqualsTheDefinitionOnIntegers) {
  const SumReference reference = referenceOf(std::string(GetParam()) + " data=int8");
  ASSERT_GT(reference.expected().size(), 0);
  for (Index i = 0; i < reference.expected().size(); ++i) {
    if (reference.expected().isPoisoned(i)) continue;
    ASSERT_EQ(reference.expected()[i], exactValue(reference.sumAt(i))) << "at " << i;
  }
}

TEST_P(EverySumOp, EstimatedScalesMatchTheDefinitionAtAnyMagnitude) {
  for (const char* data : {" data=signed", " data=large", " data=small"}) {
    const SumReference reference = referenceOf(std::string(GetParam()) + data);
    for (Index i = 0; i < reference.expected().size(); ++i) {
      const Indices at = reference.expected().coordinatesOf(i);
      if (reference.expected().isPoisoned(i) || (isSelfProduct(reference.anyCase()) && at[0] == at[1])) continue;
      const Magnitudes defined = magnitudesOf(reference.sumAt(i));
      const auto l = static_cast<double>(defined.absolute);
      const auto q = static_cast<double>(defined.euclidean);
      ASSERT_NEAR(reference.scales(Norm::kAbsolute)[i], l, 1e-4 * l) << data << " at " << i;
      ASSERT_NEAR(reference.scales(Norm::kEuclidean)[i], q, 1e-4 * q) << data << " at " << i;
      ASSERT_EQ(reference.termCounts()[i], defined.nonzero) << data << " at " << i;
      ASSERT_EQ(reference.commonTermCount().value_or(defined.nonzero), defined.nonzero) << data << " at " << i;
    }
  }
}

TEST_P(EverySumOp, TheRoundedExactValuesPass) {
  for (const char* data : {"signed", "positive", "large", "small", "nonfinite", "spike_a", "cross", "subnormal"}) {
    const Attempt attempt(std::string(GetParam()) + " data=" + data);
    const Array& output = attempt.output;
    for (Index i = 0; i < attempt.reference.expected().size(); ++i) {
      if (attempt.reference.expected().isPoisoned(i)) continue;
      const Indices at = attempt.reference.expected().coordinatesOf(i);
      output.set(output.pattern() ? i : output.layout().positionOf(at),
                 roundTo(output.precision(), exactValue(attempt.sums().sumAt(i))));
    }
    EXPECT_EQ(attempt.status(), Status::kPass) << data << ": " << attempt.judgement().reason;
  }
}

}  // namespace
}  // namespace gpuconform
