// The rule for narrow inputs and outputs, and what each class allows on them.

#include "errors.h"
#include "given.h"
#include "reference/narrow_order.h"

namespace gpuconform {
namespace {

Status statusOf(const std::string& text, double value, const Traits& traits = {}) {
  return Attempt(text, traits).statusWith(0, value);
}

TEST(NarrowOutput, MustRoundAnExactSumToNearestAndATieToEven) {
  const std::vector<std::tuple<std::string, double, double>> sums = {
      {"gemm half m=1 n=1 k=2049 data=ones", 2048, 2050},
      {"gemm half m=1 n=1 k=2051 data=ones", 2052, 2050},
      {"gemm bfloat16 m=1 n=1 k=515 data=ones", 516, 512},
      {"gemm e4m3 m=1 n=1 k=17 out=e4m3 data=ones", 16, 18},
      {"gemm e5m2 m=1 n=1 k=11 out=e5m2 data=ones", 12, 10}};
  for (const auto& [text, right, neighbour] : sums) {
    EXPECT_EQ(statusOf(text, right), Status::kPass) << text;
    EXPECT_EQ(statusOf(text, neighbour), Status::kFail) << text;
  }
}

TEST(NarrowOutput, MayTakeTheOtherNeighbourOnlyWhereTheSumIsBesideATie) {
  const Attempt attempt("gemm half m=40 n=40 k=300");
  int eitherWay = 0;
  for (Index i = 0; i < attempt.output.size(); ++i) {
    const double sum = attempt.sums().expected()[i];
    const double right = attempt.output[i];
    const double other = roundTo(Precision::kHalf, right + std::copysign(ulpOf(Precision::kHalf, sum), sum - right));
    const Magnitudes sizes = magnitudesOf(attempt.sums().sumAt(i));
    const double scale = kU * (std::abs(sum) + 2 * static_cast<double>(sizes.euclidean));
    const double bound = (4 * std::sqrt(303) + 0.125 * 303) * scale;
    const double toTie = std::abs((right + other) / 2 - sum);
    if (toTie < 0.9 * bound || toTie > 1.1 * bound) {
      EXPECT_EQ(attempt.statusWith(i, other), toTie < bound ? Status::kPass : Status::kFail) << i;
    }
    eitherWay += toTie < bound ? 1 : 0;
    attempt.output.set(i, right);
  }
  EXPECT_GT(eitherWay, 10);
  EXPECT_LT(eitherWay, attempt.output.size() / 2);
}

TEST(NarrowOutput, OverflowsExactlyWhereRoundingDoes) {
  EXPECT_EQ(statusOf("gemm half m=1 n=1 k=65519 data=ones", 65504), Status::kPass);
  EXPECT_EQ(statusOf("gemm half m=1 n=1 k=65519 data=ones", kInfinity), Status::kFail);
  EXPECT_EQ(statusOf("gemm half m=1 n=1 k=65520 data=ones", kInfinity), Status::kPass);
  EXPECT_EQ(statusOf("gemm half m=1 n=1 k=65520 data=ones", 65504), Status::kFail);
  EXPECT_EQ(statusOf("gemm half m=1 n=1 k=65520 data=ones", -kInfinity), Status::kFail);
  EXPECT_EQ(statusOf("gemm half m=1 n=1 k=65520 data=ones", kNan), Status::kFail);
}

TEST(NarrowOutput, OfFp8MaySaturateAndSaysSo) {
  const Attempt attempt("gemm e4m3 m=1 n=1 k=999 out=e4m3 data=ones");
  EXPECT_EQ(attempt.statusWith(0, kNan), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, 416), Status::kFail);
  EXPECT_EQ(attempt.statusWith(0, -448), Status::kFail);
  EXPECT_EQ(attempt.statusWith(0, 448), Status::kPass);
  EXPECT_THAT(attempt.judgement().reason, HasSubstr("saturate"));
  EXPECT_EQ(statusOf("gemm e4m3 m=1 n=1 k=400 out=e4m3 data=ones", kNan), Status::kFail);
}

TEST(NarrowOutput, KeepsItsSubnormalsUnlessFlushingIsDeclared) {
  const std::string text = "gemm half a=0.0009765625 b=0.0009765625";
  EXPECT_EQ(statusOf(text, 0x1p-20), Status::kPass);
  EXPECT_EQ(statusOf(text, 0), Status::kFail);
  EXPECT_EQ(statusOf(text, 0, {.flushesToZero = true}), Status::kPass);
}

TEST(NarrowOutput, NeedNotMultiplyPaddingByNan) {
  const Attempt attempt("conv_backward_filter half n=2 c=3 h=4 w=9 k=9 r=1 s=7 pad=2 data=nonfinite");
  Indices spared;
  for (Index i = 0; i < attempt.output.size(); ++i) {
    const auto exact = static_cast<double>(exactValue(attempt.sums().sumAt(i)));
    if (std::isnan(attempt.output[i]) && std::isnormal(exact)) spared.push_back(i);
    attempt.output.set(i, exact);
  }
  ASSERT_FALSE(spared.empty());
  EXPECT_EQ(attempt.status(), Status::kPass);
  EXPECT_EQ(attempt.statusWith(spared[0], attempt.output[spared[0]] * 1.01), Status::kFail);
}

TEST(Int8, IsExactFarBeyondFloat) {
  const std::string text = "gemm int8 m=1 n=1 k=100001 a=127 b=127";
  EXPECT_EQ(statusOf(text, 1'612'916'129), Status::kPass);
  EXPECT_EQ(statusOf(text, 1'612'916'128), Status::kFail);
}

TEST(Int8, MayWrapOrSaturateBeyondInt32) {
  const std::string text = "gemm int8 m=1 n=1 k=131073 a=-128 b=-128";
  EXPECT_EQ(statusOf(text, 0x1p31 - 1), Status::kPass);
  EXPECT_EQ(statusOf(text, -0x1p31 + 0x1p14), Status::kPass);
  EXPECT_EQ(statusOf(text, -0x1p31), Status::kFail);
}

TEST(Epilogue, ScalesTheProductsThenAddsTheBiasThenActivates) {
  const std::string product = "gemm e4m3 a=1,2;3,4 b=1,0;0,1 ";
  EXPECT_THAT(resultOf(product + "scale=tensor a_scale=2 b_scale=0.25"), ElementsAre(0.5, 1, 1.5, 2));
  EXPECT_THAT(resultOf(product + "scale=vector a_scale=1,10 b_scale=1,2"), ElementsAre(1, 4, 30, 80));
  EXPECT_THAT(resultOf(product + "bias_axis=m bias=10,20 layout=row"), ElementsAre(11, 12, 23, 24));
  EXPECT_THAT(resultOf(product + "bias_axis=n bias=10,-7 alpha=2 activation=relu"), ElementsAre(12, 0, 16, 1));
  EXPECT_THAT(resultOf("gemm e4m3 m=1 n=129 k=130 a=1 b=1 out=float scale=block a_scale=1,3 b_scale=1,2;5,7").back(),
              128 * 1 * 2 + 2 * 3 * 7);
}

TEST(Epilogue, KeepsTheScalesOfADoubleInDouble) {
  EXPECT_THAT(resultOf("gemm double a=1 b=1 scale=tensor a_scale=0.1 b_scale=1"), ElementsAre(0.1));
}

TEST(Epilogue, ReluHidesNoErrorAboveZeroAndGivesNothingBelowIt) {
  EXPECT_EQ(statusOf("gemm float a=1,2 b=1;-1 activation=relu", 0), Status::kPass);
  EXPECT_EQ(statusOf("gemm float a=1,2 b=1;-1 activation=relu", -1), Status::kFail);
  EXPECT_EQ(statusOf("gemm float a=1,2 b=1;-1 activation=relu", 1e-9), Status::kFail);
  EXPECT_EQ(statusOf("gemm float a=1,2 b=1;1 activation=relu", 0), Status::kFail);
}

TEST(Epilogue, GeluHasItsTanhForm) {
  const std::string text = "gemm float a=-2 b=1 activation=gelu";
  EXPECT_EQ(statusOf(text, -0.04540230591222494), Status::kPass);
  EXPECT_EQ(statusOf(text, -std::erfc(std::numbers::sqrt2)), Status::kFail);
  EXPECT_EQ(statusOf(text, -0.2), Status::kFail);
  EXPECT_EQ(statusOf(text, kNan), Status::kFail);
}

TEST(NarrowClasses, EachAllowTheirOwnLossAndNoOther) {
  const auto statusIn = [](Arithmetic arithmetic, const std::string& text, double (*add)(const Sum&)) {
    const Attempt attempt(text, {arithmetic});
    for (Index i = 0; i < attempt.output.size(); ++i) attempt.output.set(i, add(attempt.sums().sumAt(i)));
    return attempt.status();
  };
  const auto inHalf = [](const Sum& sum) {
    double total = 0;
    for (const Term& term : sum.terms) total = roundTo(Precision::kHalf, total + term.left * term.right);
    return total;
  };
  const auto inTwoRoundedParts = [](const Sum& sum) {
    std::array<double, 2> parts{};
    for (std::size_t i = 0; i < sum.terms.size(); ++i) parts[i % 2] += sum.terms[i].left * sum.terms[i].right;
    return roundTo(Precision::kHalf, parts[0]) + roundTo(Precision::kHalf, parts[1]);
  };
  const auto unpromoted = [](const Sum& sum) { return sumOnTensorCore(sum, {32, 13, 14}); };
  const std::string half = "gemm half m=24 n=24 k=2048";
  EXPECT_EQ(statusIn(Arithmetic::kIeee, half, inTwoRoundedParts), Status::kFail);
  EXPECT_EQ(statusIn(Arithmetic::kNarrowPartials, half, inTwoRoundedParts), Status::kPass);
  EXPECT_EQ(statusIn(Arithmetic::kNarrowPartials, half, inHalf), Status::kFail);
  EXPECT_EQ(statusIn(Arithmetic::kNarrowSum, half, inHalf), Status::kPass);
  const std::string fp8 = "gemm e4m3 m=8 n=8 k=8192 data=positive";
  EXPECT_EQ(statusIn(Arithmetic::kIeee, fp8, unpromoted), Status::kFail);
  EXPECT_EQ(statusIn(Arithmetic::kFastSum, fp8, unpromoted), Status::kPass);
}

TEST(NarrowClasses, MayOverflowBeforeAlphaWhereIeeeMayNot) {
  for (const std::string keys :
       {"data=large alpha=0.0009765625", "data=integers out=bfloat16", "data=int8 out=float"}) {
    for (const Arithmetic arithmetic : {Arithmetic::kIeee, Arithmetic::kNarrowSum}) {
      const Attempt attempt("gemm half m=20 n=20 k=256 " + keys, {arithmetic});
      for (Index i = 0; i < attempt.output.size(); ++i) {
        const double sum = attempt.sums().expected()[i];
        if (std::abs(sum / attempt.sums().op().alpha) > 7e4) attempt.output.set(i, sum * kInfinity);
      }
      EXPECT_EQ(attempt.status(), arithmetic == Arithmetic::kIeee ? Status::kFail : Status::kPass) << keys;
    }
  }
}

TEST(NarrowClasses, PassNoInfinityOrNanThatTheirPartsCannotGive) {
  const Traits partials{Arithmetic::kNarrowPartials};
  const std::string overflowing = "gemm half a=300,-200,300,-200,300 b=200;200;200;200;200";
  EXPECT_EQ(statusOf(overflowing, kInfinity, partials), Status::kPass);
  EXPECT_NE(statusOf(overflowing, -kInfinity, partials), Status::kPass);
  EXPECT_NE(statusOf(overflowing, kNan, partials), Status::kPass);
  EXPECT_NE(statusOf(overflowing + " alpha=-1 activation=relu", kInfinity, partials), Status::kPass);

  const auto [op, operands] = Given::caseWith("gemm half m=4 n=4 k=4096", normalTimes(8), 1);
  EXPECT_EQ(Attempt(makeReference(op, operands), partials).statusWith(0, kNan), Status::kFail);
}

TEST(NarrowClasses, AreNotBlamedForAnOverflowOfPartsInAnotherOrder) {
  // Each sign comes four times, but no run of terms and no usual lane goes beyond three of them.
  const std::string text = "gemm half a=1,-1,-1,1,-1,1,1,-1 b=1;1;1;1;1;1;1;1 alpha=18000";
  EXPECT_EQ(statusOf(text, kInfinity, {Arithmetic::kNarrowSum}), Status::kSkipped);
  EXPECT_EQ(statusOf(text, kInfinity), Status::kFail);
}

TEST(NarrowOrders, RoundEachStepAsTheTypeDoes) {
  Dice dice(1);
  for (const Precision type : {Precision::kHalf, Precision::kBfloat16}) {
    for (const int exponent : {-130, -24, -14, 0, 12}) {
      Sum sum;
      double total = 0;
      for (int i = 0; i < 500; ++i) {
        sum.terms.push_back({std::ldexp(static_cast<double>(dice.below(4096) - 2000), exponent - 11), 1});
        total = roundTo(type, total + roundTo(type, sum.terms.back().left));
      }
      runNarrowOrders(sum, type, [&](const PlainRun& run) {
        EXPECT_EQ(run.value, total) << nameOf(type) << " " << exponent;
        return true;
      });
    }
  }
}

TEST(NarrowClasses, MeanNothingOnWideInputs) {
  for (const Arithmetic arithmetic : {Arithmetic::kNarrowPartials, Arithmetic::kNarrowSum, Arithmetic::kFastSum}) {
    const Attempt attempt("gemm float m=8 n=8 k=300", {arithmetic});
    EXPECT_EQ(withFirstAt(attempt, 4.1, scaledUnit).status, Status::kFail) << nameOf(arithmetic);
  }
}

// FP8 holds too few of the kinds as they are.
Values withinRangeOf(Precision type, const Values& values) {
  return [=](const Place& at, Random& random) {
    return std::clamp(values(at, random), -formatOf(type).largest, formatOf(type).largest);
  };
}

TEST(OwnNarrowData, OfAnyKindPassesOnATensorCoreAndInAPlainLoop) {
  for (const char* text :
       {"gemm half m=6 n=6 k=3000", "gemm half m=6 n=6 k=3000 out=float", "gemm bfloat16 m=6 n=6 k=3000 out=float",
        "gemm e4m3 m=6 n=6 k=3000 out=float", "gemm e5m2 m=6 n=6 k=3000"}) {
    const Precision type = precisionOf(caseOf(text));
    for (const auto& [kind, values] : kindsOfData()) {
      const auto [op, operands] = Given::caseWith(text, withinRangeOf(type, values), 1);
      const Attempt attempt(makeReference(op, operands));
      for (const bool isOnCore : {true, false}) {
        for (Index i = 0; i < attempt.output.size(); ++i) {
          const Sum sum = attempt.sums().sumAt(i);
          attempt.output.set(i,
                             isOnCore ? sumOnTensorCore(sum, tensorCoreOf(type)) : plainSum(sum, Precision::kFloat, 1));
        }
        EXPECT_EQ(attempt.status(), Status::kPass) << text << ", " << kind << ", " << isOnCore;
      }
    }
  }
}

TEST(OwnNarrowData, MayLoseARoundingOfEachLargePartUnderNarrowPartials) {
  const auto [op, operands] = Given::caseWith(
      "gemm bfloat16 m=40 n=40 k=4096",
      [](const Place& at, Random& random) {
        return uniform(at, random) * (at.isLeft && at.share >= 0.5 ? -1.02 : 1.01);
      },
      1);
  const Attempt attempt(makeReference(op, operands), {.arithmetic = Arithmetic::kNarrowPartials, .splits = 2});
  for (Index i = 0; i < attempt.output.size(); ++i) {
    const std::vector<Term> terms = attempt.sums().sumAt(i).terms;
    const auto part = [&](Index first) {
      return roundTo(Precision::kBfloat16, exactValue({{terms.begin() + first, terms.begin() + first + 2048}}));
    };
    attempt.output.set(i, part(0) + part(2048));
  }
  EXPECT_FALSE(failsTheRun(attempt.status()));
  EXPECT_EQ(attempt.statusWith(0, 40), Status::kFail);
}

TEST(OwnNarrowData, FailsOneLostTermThatACosineWouldPass) {
  for (const char* text :
       {"gemm half m=16 n=16 k=4096", "gemm bfloat16 m=16 n=16 k=4096", "gemm e4m3 m=16 n=16 k=1024"}) {
    const auto [op, operands] = Given::caseWith(text, normal, 1);
    const Attempt attempt(makeReference(op, operands));
    for (Index i = 0; i < attempt.output.size(); ++i) {
      Sum sum = attempt.sums().sumAt(i);
      sum.terms.pop_back();
      attempt.output.set(i, static_cast<double>(exactValue(sum)));
    }
    EXPECT_EQ(attempt.status(), Status::kFail) << text;
  }
}

}  // namespace
}  // namespace gpuconform
