// The bounds are written out again here, so that a change to the rule or to tolerances.yaml shows.

#include <functional>

#include "orders.h"
#include "support.h"

namespace gpuconform {
namespace {

constexpr double kU = 0x1p-24;
constexpr Traits kTf32 = {Arithmetic::kTf32};
constexpr Traits kHalf = {Arithmetic::kHalf};
const std::string kConv = "conv_backward_filter float n=2 c=4 h=8 w=8 k=4 r=3 s=3";

struct Element {
  double e;
  double l;
  double q;
  double n;
};
using Bound = std::function<double(const Element&)>;

// Puts an element of `values` `share` of its bound away from Eigen's result.
void shift(const Array& values, const SumReference& reference, Index position, double share, const Bound& bound) {
  const Magnitudes sizes = magnitudesOf(reference.sumAt(position));
  const double e = reference.expected()[position];
  const Element element{std::abs(e), static_cast<double>(sizes.absolute), static_cast<double>(sizes.euclidean),
                        static_cast<double>(sizes.nonzero + 3)};
  values.set(position, e + share * bound(element));
}

Judgement withFirstAt(const Attempt& attempt, double share, const Bound& bound) {
  shift(attempt.output, attempt.sums(), 0, share, bound);
  return attempt.judgement();
}

Judgement withAllAt(const Attempt& attempt, double share, const Bound& bound) {
  for (Index i = 0; i < attempt.output.size(); ++i) shift(attempt.output, attempt.sums(), i, share, bound);
  return attempt.judgement();
}

void expectFailure(const Judgement& judgement, const std::string& words) {
  EXPECT_EQ(judgement.status, Status::kFail);
  EXPECT_THAT(judgement.reason, HasSubstr(words));
}

double nextUp(const Attempt& attempt, Index position, int ulps = 1) {
  const double value = attempt.reference.expected()[position];
  return value + std::copysign(ulps * ulpOf(attempt.reference.precision(), value), value);
}

double scaledUnit(const Element& x) { return kU * std::sqrt(x.n) * (x.e + 2 * x.q); }

TEST(ExactRow, FailsOneUlpInOneElementOfAnyFamily) {
  for (const std::string precision : {"float", "double"}) {
    for (const char* data : {"ones", "int8", "spike_a", "spike_b", "cross", "integers", "rounding", "rounding_sum",
                             "powers", "subnormal", "underflow"}) {
      const Attempt attempt("gemm " + precision + " m=5 n=4 k=301 data=" + data);
      EXPECT_EQ(attempt.status(), Status::kPass) << precision << " " << data;
      EXPECT_EQ(attempt.statusWith(7, nextUp(attempt, 7)), Status::kFail) << precision << " " << data;
    }
  }
}

TEST(ScaledRow, AllowsFourUnitsAtAnyMagnitude) {
  for (const std::string data : {"signed", "large", "small"}) {
    const Attempt attempt("gemm float m=2 n=2 k=16384 data=" + data);
    EXPECT_EQ(withFirstAt(attempt, 3.97, scaledUnit).status, Status::kPass) << data;
    expectFailure(withFirstAt(attempt, -4.03, scaledUnit), "(tolerances.yaml: gemm.float.scaled)");
  }
}

TEST(ScaledRow, HoldsDoubleToItsOwnRoundoff) {
  const Attempt attempt("gemm double m=2 n=2 k=16384");
  EXPECT_EQ(withFirstAt(attempt, 3.97 * 0x1p-29, scaledUnit).status, Status::kPass);
  expectFailure(withFirstAt(attempt, 4.03 * 0x1p-29, scaledUnit), "gemm.double.scaled");
}

TEST(ScaledRow, CountsOnlyTheTermsThatAreNotZero) {
  const Attempt attempt("gemm float m=2 n=2 k=16384 a_density=0.05");
  EXPECT_EQ(withFirstAt(attempt, 3.9, scaledUnit).status, Status::kPass);
  expectFailure(withFirstAt(attempt, 4.1, scaledUnit), "scaled");
}

TEST(ScaledRow, DemandsZeroOfAnElementWithoutTerms) {
  EXPECT_EQ(Attempt("gemm float m=2 n=2 k=9 a_density=0").statusWith(0, 1e-30), Status::kFail);
}

TEST(RmsRow, AllowsHalfAUnit) {
  const Attempt attempt("gemm float m=16 n=16 k=1024");
  EXPECT_EQ(withAllAt(attempt, 0.49, scaledUnit).status, Status::kPass);
  expectFailure(withAllAt(attempt, 0.51, scaledUnit), "gemm.float.rms");
}

TEST(RmsRow, NeedsAtLeast256Elements) {
  EXPECT_EQ(withAllAt(Attempt("gemm float m=15 n=17 k=1024"), 1, scaledUnit).status, Status::kPass);
}

TEST(RmsRow, IsNotDilutedByElementsWithoutTerms) {
  const Attempt attempt("spmv float m=900 k=1024 density=1 pattern=empty_rows");
  expectFailure(withAllAt(attempt, 0.55, scaledUnit), "spmv.float.rms");
}

TEST(YardstickRow, NeverAllowsMoreThanTwiceTheRigorousBound) {
  const Attempt attempt("gemm double m=8 n=8 k=1 data=positive");
  const Bound unit = [](const Element& x) { return x.n * 0x1p-53 * x.l; };
  EXPECT_EQ(withFirstAt(attempt, 1.5, unit).status, Status::kPass);
  expectFailure(withFirstAt(attempt, 2.6, unit), "gemm.double.worst_case");
}

TEST(YardstickRow, AllowsEightTimesTheNoiseOfAPlainLoop) {
  // The partial sums of terms of one sign grow evenly to E.
  const Bound noise = [](const Element& x) { return kU * x.e * std::sqrt(x.n / 3); };
  for (const char* text : {"gemm float m=99 n=99 k=5000 data=positive", "syrk float n=99 k=5000 fill=upper"}) {
    const Attempt attempt(text);
    // On the diagonal, and not in the sample.
    Index position = 0;
    while (std::ranges::count(attempt.sums().plainSumSample(), position, &SampledSum::position) > 0) position += 100;
    shift(attempt.output, attempt.sums(), position, 7.5, noise);
    EXPECT_EQ(attempt.status(), Status::kPass) << text << attempt.judgement().reason;
    shift(attempt.output, attempt.sums(), position, 8.5, noise);
    expectFailure(attempt.judgement(), "relative error");
    EXPECT_THAT(attempt.judgement().reason, HasSubstr("versus_plain_sum"));
  }
}

TEST(YardstickRow, HoldsTheRmsCloserThanOneElement) {
  const Bound noise = [](const Element& x) { return kU * x.e * std::sqrt(x.n / 3); };
  for (const char* text : {"gemm float m=9 n=9 k=4096 data=positive", "gemm float m=1 n=8 k=4096 data=positive"}) {
    const Attempt attempt(text);
    EXPECT_EQ(withAllAt(attempt, 1.1, noise).status, Status::kPass) << text;
    expectFailure(withAllAt(attempt, 4, noise), "RMS error against the exact values");
  }
}

TEST(YardstickRow, HoldsGivenValuesToOneResultIfEveryOrderGivesIt) {
  const Attempt exact("gemm float a=1,2 b=3;4");
  EXPECT_EQ(exact.statusWith(0, nextUp(exact, 0)), Status::kFail);
  const Attempt rounding("gemm float a=0.1,0.2 b=3;7");
  EXPECT_EQ(rounding.statusWith(0, nextUp(rounding, 0)), Status::kPass);
  EXPECT_EQ(rounding.statusWith(0, nextUp(rounding, 0, 9)), Status::kFail);
}

TEST(YardstickRow, LetsAlphaRoundASubnormalFactor) {
  // 0.7 times the smallest subnormal rounds to that again.
  const Attempt attempt("gemm double m=2 n=2 k=1 alpha=0.7 data=subnormal");
  for (Index i = 0; i < 4; ++i) attempt.output.set(i, attempt.output[i] / 0.7);
  EXPECT_EQ(attempt.status(), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, 4 * attempt.output[0]), Status::kFail);
}

TEST(ExactRow, TakesAKahanSumOfTwoTerms) {
  for (const std::string precision : {"float", "double"}) {
    const Attempt attempt("gemm " + precision + " m=200 n=4 k=9 data=rounding_sum");
    Index moved = 0;
    for (Index i = 0; i < attempt.output.size(); ++i) {
      attempt.output.set(i, kahanSum(attempt.sums().sumAt(i), attempt.reference.precision()));
      moved += attempt.output[i] != attempt.reference.expected()[i] ? 1 : 0;
    }
    EXPECT_GT(moved, 0) << precision;
    EXPECT_EQ(attempt.status(), Status::kPass) << precision;
  }
}

TEST(EmulatedClass, NeedNotRoundCorrectlyButLosesNoBit) {
  const Attempt rounding("gemm double m=4 n=4 k=9 data=rounding", {Arithmetic::kEmulated});
  EXPECT_EQ(rounding.statusWith(0, nextUp(rounding, 0)), Status::kPass);
  EXPECT_EQ(rounding.statusWith(0, nextUp(rounding, 0, 9)), Status::kFail);
  const Attempt spike("gemm double m=4 n=4 k=9 data=spike_a", {Arithmetic::kEmulated});
  EXPECT_EQ(spike.statusWith(0, nextUp(spike, 0)), Status::kFail);
}

TEST(RelativeRow, TakesThePlaceOfTheBoundedRows) {
  Attempt attempt("gemm float m=16 n=16 k=64");
  attempt.tolerances.overlay("gemm: {float: {relative: 1e-3}}", "mine.yaml");
  const Bound value = [](const Element& x) { return x.e; };
  EXPECT_EQ(withAllAt(attempt, 0.99e-3, value).status, Status::kPass);
  expectFailure(withFirstAt(attempt, 1.01e-3, value), "(mine.yaml: gemm.float.relative)");
}

TEST(RelativeRow, LeavesExactInputsExact) {
  Attempt attempt("gemm float m=4 n=4 k=64 data=spike_a");
  attempt.tolerances.overlay("gemm: {float: {relative: 1e-3}}", "mine.yaml");
  EXPECT_EQ(attempt.statusWith(0, nextUp(attempt, 0)), Status::kFail);
}

TEST(Tf32Class, HasWiderBoundsOnRandomSigns) {
  const Attempt attempt("gemm float m=16 n=16 k=1024", kTf32);
  const Bound scaled = [](const Element& x) { return (0x1p-8 + x.n * kU) * (x.e + 2 * x.q); };
  const Bound unit = [](const Element& x) { return (0x1p-10 + x.n * kU) * (x.e + 2 * x.q); };
  EXPECT_EQ(withFirstAt(attempt, 0.99, scaled).status, Status::kPass);
  expectFailure(withFirstAt(attempt, 1.01, scaled), "gemm.tf32.scaled");
  EXPECT_EQ(withAllAt(attempt, 0.49, unit).status, Status::kPass);
  expectFailure(withAllAt(attempt, 0.51, unit), "gemm.tf32.rms");
}

TEST(Tf32Class, HasAWiderWorstCaseWhichAlsoCoversWideExactInputs) {
  const Bound bound = [](const Element& x) { return (0x1p-9 + 2 * std::expm1(2 * x.n * kU)) * x.l; };
  for (const std::string data : {"positive", "spike_a"}) {
    const Attempt attempt("gemm float m=8 n=8 k=1024 data=" + data, kTf32);
    EXPECT_EQ(withFirstAt(attempt, 0.99, bound).status, Status::kPass) << data;
    expectFailure(withFirstAt(attempt, 1.01, bound), "gemm.tf32.worst_case");
  }
}

TEST(Tf32Class, MustBeExactOnElevenBits) {
  const Attempt attempt("gemm float m=4 n=4 k=64 data=spike_a bits=11", kTf32);
  EXPECT_EQ(attempt.statusWith(0, nextUp(attempt, 0)), Status::kFail);
}

TEST(HalfClass, MayRoundAnExactResultButNoMore) {
  const Attempt attempt("gemm float m=2 n=2 k=2049 data=ones", kHalf);
  EXPECT_EQ(attempt.statusWith(0, 2048), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, 2040), Status::kFail);
}

TEST(HalfClass, MayNotOverflowWithinItsRange) {
  EXPECT_EQ(Attempt("gemm float a=255 b=256", kHalf).statusWith(0, kInfinity), Status::kFail);
}

TEST(HalfClass, IsNotJudgedOnInputsOrSumsThatItCannotHold) {
  const Attempt attempt("gemm float m=2 n=2 k=2", kHalf);
  EXPECT_FALSE(whyNotJudged(attempt.reference.anyCase(), attempt.standard()));
  EXPECT_TRUE(whyNotJudged(caseOf("gemm float m=2 n=2 k=2 data=large"), attempt.standard()));
  EXPECT_FALSE(whyNotJudged(caseOf("gemm float m=2 n=2 k=65503 data=ones"), attempt.standard()));
  EXPECT_TRUE(whyNotJudged(caseOf("gemm float m=2 n=2 k=65536 data=ones"), attempt.standard()));
}

TEST(TransformClass, HasANormwiseBoundForEachFamily) {
  const Bound unit = [](const Element& x) { return kU * x.q; };
  for (const auto& [arithmetic, limit] : {std::pair(Arithmetic::kFft, 64), std::pair(Arithmetic::kWinograd3, 1000),
                                          std::pair(Arithmetic::kWinograd5, 100'000)}) {
    const Attempt attempt(kConv, {arithmetic});
    EXPECT_EQ(withAllAt(attempt, 0.98 * limit, unit).status, Status::kPass) << limit;
    expectFailure(withAllAt(attempt, 1.02 * limit, unit), "transform." + std::string(nameOf(arithmetic)));
  }
}

TEST(TransformClass, AllowsOneElementSixteenTimesTheNormwiseBound) {
  const Attempt attempt("conv_backward_filter float n=2 c=16 h=8 w=8 k=16 r=3 s=3", {Arithmetic::kFft});
  const Bound typical = [](const Element& x) { return 64 * kU * std::sqrt(x.n - 3) / 3; };  // Q on uniform data
  EXPECT_EQ(withFirstAt(attempt, 15, typical).status, Status::kPass);
  expectFailure(withFirstAt(attempt, 17, typical), "transform.peak");
}

TEST(TransformClass, AllowsForThePlainSumOverManyImages) {
  const std::string text = "conv_backward_filter float n=40000 c=1 h=2 w=2 k=2 r=2 s=2";
  const Attempt random(text, {Arithmetic::kFft});
  const Bound ofRandomSigns = [](const Element& x) { return std::hypot(64, 200) * kU * x.q; };
  EXPECT_EQ(withAllAt(random, 0.98, ofRandomSigns).status, Status::kPass);
  expectFailure(withAllAt(random, 1.02, ofRandomSigns), "transform.fft");
}

TEST(TransformClass, FailsANanAndShowsIt) {
  const Attempt attempt(kConv, {Arithmetic::kFft});
  EXPECT_EQ(attempt.statusWith(5, kNan), Status::kFail);
  EXPECT_EQ(attempt.judgement().shown, 5);
}

TEST(TransformClass, IsJudgedOnlyOnConvolutionsOfOneMagnitude) {
  const Attempt conv(kConv, {Arithmetic::kFft});
  const Attempt gemm("gemm float m=2 n=2 k=2", {Arithmetic::kFft});
  EXPECT_FALSE(whyNotJudged(conv.reference.anyCase(), conv.standard()));
  EXPECT_TRUE(whyNotJudged(caseOf(kConv + " data=spike_a"), conv.standard()));
  EXPECT_TRUE(whyNotJudged(gemm.reference.anyCase(), gemm.standard()));
}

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

TEST(DivisionRow, FailsOneUlpUnlessTheTolerancesAllowIt) {
  Attempt attempt("modulus double x=7.5 y=2");
  EXPECT_EQ(attempt.statusWith(0, nextUp(attempt, 0)), Status::kFail);
  attempt.tolerances.overlay("modulus: {double: {ulp: 1}}", "mine.yaml");
  EXPECT_EQ(attempt.status(), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, nextUp(attempt, 0, 2)), Status::kFail);
}

TEST(DivisionRow, MindsTheSignOfZeroButNotOfNan) {
  EXPECT_EQ(Attempt("modulus float x=2 y=-1").statusWith(0, 0.0), Status::kFail);
  EXPECT_EQ(Attempt("modulus float x=2 y=0").statusWith(0, kNan), Status::kPass);
  EXPECT_EQ(Attempt("modulus float x=2 y=0").statusWith(0, -kNan), Status::kPass);
}

TEST(DivisionRow, TakesTheNaiveModulusFusedOrNot) {
  const Attempt attempt("modulus float rule=naive x=1 y=0.1");
  EXPECT_EQ(attempt.statusWith(0, 0), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, std::fma(-10.0F, 0.1F, 1.0F)), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, std::fmod(1.0F, 0.1F)), Status::kFail);
}

TEST(ReferenceFault, IsTheVerdictWhenEigenIsWrongUnderAnyRow) {
  for (const char* text :
       {"gemm float m=4 n=4 k=64", "gemm double m=4 n=4 k=64 data=spike_a",
        "spmv float m=4 k=64 density=1 data=positive", "modulus float count=9", "int_divide double count=9"}) {
    for (const double wrong : {12345.5, kNan}) {
      const Attempt attempt(text);
      attempt.reference.expected().set(2, wrong);
      EXPECT_EQ(attempt.status(), Status::kReferenceFault) << text << " " << wrong;
      EXPECT_EQ(attempt.statusWith(2, -12345.5), Status::kFail) << text << " " << wrong;
    }
  }
}

TEST(ReferenceFault, IsTheVerdictWhenEigenIsWrongUnderTheTransformRule) {
  for (const double wrong : {12345.5, kNan}) {
    const Attempt attempt(kConv, {Arithmetic::kFft});
    attempt.reference.expected().set(2, wrong);
    EXPECT_EQ(attempt.status(), Status::kReferenceFault) << wrong;
  }
}

TEST(ReferenceFault, IsTheVerdictWhenEigenIsNoisy) {
  const Attempt attempt("gemm float m=16 n=16 k=1024");
  for (Index i = 0; i < 256; ++i) shift(attempt.reference.expected(), attempt.sums(), i, 1, scaledUnit);
  EXPECT_EQ(attempt.status(), Status::kReferenceFault);
}

TEST(ReferenceFault, DoesNotHideAFaultOfTheSubjectElsewhere) {
  const Attempt attempt("gemm float m=4 n=4 k=64");
  attempt.reference.expected().set(2, 1e6);
  EXPECT_EQ(attempt.statusWith(9, 100), Status::kFail);
  EXPECT_EQ(attempt.judgement().shown, 9);
}

TEST(BitsKept, AreThoseToWhichTheInputsWereRounded) {
  Attempt attempt("gemm float m=64 n=64 k=256");
  const std::vector<Array> inputs = makeInputs(attempt.reference.anyCase(), 1);
  for (const Array& factor : {inputs[0], inputs[1]}) {
    for (Index i = 0; i < factor.size(); ++i) {
      const int shiftBy = 10 - std::ilogb(factor[i]);
      factor.set(i, std::ldexp(std::nearbyint(std::ldexp(factor[i], shiftBy)), -shiftBy));
    }
  }
  attempt.output = SumReference(attempt.reference.anyCase(), inputs).expected();
  EXPECT_NEAR(attempt.judgement().bits.value_or(0), 11, 0.1);
}

}  // namespace
}  // namespace gpuconform
