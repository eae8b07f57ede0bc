// NaN, infinity and flushed subnormals in sums.

#include "support.h"

namespace gpuconform {
namespace {

TEST(NanRules, ANanOrInfinityMustReachExactlyItsElements) {
  const std::string text = "gemm float a=1;inf;nan b=2";
  EXPECT_EQ(Attempt(text).status(), Status::kPass);
  for (const auto& [position, wrong] : std::vector<std::pair<Index, double>>{
           {0, kNan}, {0, kInfinity}, {1, -kInfinity}, {1, kNan}, {1, 3e38}, {2, 0}, {2, kInfinity}}) {
    EXPECT_EQ(Attempt(text).statusWith(position, wrong), Status::kFail) << wrong << " at " << position;
  }
}

TEST(NanRules, AnUnwrittenElementIsNoNan) {
  for (const char* text : {"gemm float a=nan b=1", "modulus float x=1 y=0"}) {
    const Attempt attempt(text);
    attempt.output.poison();
    EXPECT_EQ(attempt.status(), Status::kFail) << text;
  }
  const Attempt transform("conv_backward_filter float n=1 c=1 h=1 w=1 k=1 r=1 s=1 x=nan", {Arithmetic::kFft});
  transform.output.poison();
  EXPECT_EQ(transform.status(), Status::kFail);
}

TEST(NanRules, InfinityTimesAnUnstoredZeroMayBeNanOrNothing) {
  const Attempt attempt("spmv float a=0,2 x=inf,3");
  EXPECT_EQ(attempt.statusWith(0, 6), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, kNan), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, 7), Status::kFail);
}

TEST(NanRules, APassOfNothingButExcusedNansSaysThatItIsBlind) {
  // The stride skips the second position, which the infinite weight reaches only by a zero.
  const Attempt attempt("conv_backward_data float n=1 c=1 h=1 w=2 k=1 r=1 s=1 stride=2 dy=1 filter=inf");
  attempt.output.set(0, kInfinity);
  EXPECT_EQ(attempt.statusWith(1, 0), Status::kPass);
  EXPECT_NE(attempt.judgement().blindSpot, kInfinity);
  EXPECT_EQ(attempt.statusWith(0, kNan), Status::kFail);

  const Attempt excused("spmv float a=0,2 x=inf,3");
  EXPECT_EQ(excused.statusWith(0, kNan), Status::kPass);
  EXPECT_EQ(excused.judgement().blindSpot, kInfinity);
  EXPECT_THAT(excused.judgement().reason, HasSubstr("no value was checked"));
  EXPECT_NE(Attempt("gemm float a=nan b=1").judgement().blindSpot, kInfinity);
}

TEST(NanRules, TheOrderOfASumMayDecideWhetherItOverflows) {
  const Attempt attempt("gemm float a=3e38,3e38,-3e38 b=1;1;1");
  EXPECT_EQ(attempt.statusWith(0, kInfinity), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, 3e38), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, 0), Status::kFail);
}

TEST(FlushToZero, IsRecordedForFloatAtomicsAndFailsOtherwise) {
  const Attempt atomic("gemm float m=2 n=2 k=3 data=underflow", {.atomics = true});
  EXPECT_EQ(atomic.statusWith(0, 0), Status::kPass);
  EXPECT_THAT(atomic.judgement().reason, HasSubstr("flushed to zero"));
  EXPECT_EQ(Attempt("gemm float m=2 n=2 k=3 data=underflow").statusWith(0, 0), Status::kFail);
  EXPECT_EQ(Attempt("gemm double m=2 n=2 k=3 data=underflow", {.atomics = true}).statusWith(0, 0), Status::kFail);
}

TEST(FlushToZero, OfInputsIsNotExcusedByAtomics) {
  EXPECT_EQ(Attempt("gemm float m=2 n=2 k=3 data=subnormal", {.atomics = true}).statusWith(0, 0), Status::kFail);
}

TEST(FlushToZero, MayBeDeclaredForInputsAndResults) {
  constexpr Traits kFlushes = {.flushesToZero = true};
  for (const char* text : {"gemm double m=2 n=2 k=3 data=subnormal", "gemm float m=2 n=2 k=3 data=underflow",
                           "modulus float x=1e-40 y=3", "int_divide float x=-1e-40 y=3"}) {
    const Attempt attempt(text, kFlushes);
    EXPECT_EQ(attempt.statusWith(0, 0), Status::kPass) << text;
    EXPECT_THAT(attempt.judgement().reason, HasSubstr("flushed to zero")) << text;
    EXPECT_EQ(attempt.statusWith(0, 2), Status::kFail) << text;
    EXPECT_EQ(Attempt(text).statusWith(0, 0), Status::kFail) << text;
  }
  EXPECT_EQ(Attempt("gemm float m=2 n=2 k=3 data=small", kFlushes).statusWith(0, 0), Status::kFail);
  EXPECT_EQ(Attempt("modulus float x=7 y=3", kFlushes).statusWith(0, 0), Status::kFail);
}

TEST(NanRules, ASubjectThatPromisesNothingMayLoseANanOrSpreadItOverItsChannel) {
  // Each tap reads one value, and one of the two in the third channel is infinite.
  const std::string text = "conv_backward_filter float n=1 c=3 h=1 w=2 k=1 r=1 s=2 data=nonfinite";
  constexpr Traits kLoose = {.mayLoseNan = true};
  const Index finite = std::isfinite(referenceOf(text).expected()[4]) ? 4 : 5;
  for (const auto& [position, value] : {std::pair(finite, kNan), std::pair(9 - finite, 0.0)}) {
    EXPECT_EQ(Attempt(text, kLoose).statusWith(position, value), Status::kPass) << position;
    EXPECT_EQ(Attempt(text).statusWith(position, value), Status::kFail) << position;
  }
  EXPECT_EQ(Attempt(text, kLoose).statusWith(finite, 6), Status::kFail);
  EXPECT_EQ(Attempt(text, kLoose).statusWith(2, kNan), Status::kFail);
}

}  // namespace
}  // namespace gpuconform
