// The rows of the rule for sums in the ieee class.

#include "errors.h"
#include "orders.h"

namespace gpuconform {
namespace {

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
