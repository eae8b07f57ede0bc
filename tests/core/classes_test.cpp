// What each arithmetic class allows beyond ieee.

#include "errors.h"

namespace gpuconform {
namespace {

constexpr Traits kTf32 = {Arithmetic::kTf32};
constexpr Traits kHalf = {Arithmetic::kHalf};

TEST(EmulatedClass, NeedNotRoundCorrectlyButLosesNoBit) {
  const Attempt rounding("gemm double m=4 n=4 k=9 data=rounding", {Arithmetic::kEmulated});
  EXPECT_EQ(rounding.statusWith(0, nextUp(rounding, 0)), Status::kPass);
  EXPECT_EQ(rounding.statusWith(0, nextUp(rounding, 0, 9)), Status::kFail);
  const Attempt spike("gemm double m=4 n=4 k=9 data=spike_a", {Arithmetic::kEmulated});
  EXPECT_EQ(spike.statusWith(0, nextUp(spike, 0)), Status::kFail);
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

TEST(HalfClass, MayLoseWhatAlphaTakesBelowItsRange) {
  const auto statusThroughHalf = [](const std::string& alpha, const Traits& traits) {
    const Attempt attempt("gemm float m=16 n=16 k=64 alpha=" + alpha, traits);
    for (Index i = 0; i < attempt.output.size(); ++i)
      attempt.output.set(i, roundTo(Precision::kHalf, attempt.output[i]));
    return attempt.status();
  };
  EXPECT_EQ(statusThroughHalf("1e-6", kHalf), Status::kSkipped);
  EXPECT_EQ(statusThroughHalf("1e-20", kHalf), Status::kSkipped);
  EXPECT_EQ(statusThroughHalf("1e-3", kHalf), Status::kPass);
  EXPECT_EQ(statusThroughHalf("1e-6", kTf32), Status::kFail);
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

}  // namespace
}  // namespace gpuconform
