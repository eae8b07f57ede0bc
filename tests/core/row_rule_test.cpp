#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <functional>

#include "gpuconform/ops/case_text.h"
#include "src/inputs/read_case.h"
#include "src/oracle/judge.h"

namespace gpuconform {
namespace row_rule_test {

// A right output of a case without gaps, to be spoilt.
class Output {
 public:
  explicit Output(const std::string& text) {
    std::vector<std::string> notes;
    const Case anyCase = readCase(text, notes);
    reference_ = makeReference(anyCase, makeInputs(anyCase, 1));
    values_ = reference_->expected().clone();
  }

  Output& with(Index position, double value) {
    values_.set(position, value);
    return *this;
  }

  Output& changed(const std::function<double(Index position, double right)>& change) {
    for (Index i = 0; i < values_.size(); ++i) values_.set(i, change(i, values_[i]));
    return *this;
  }

  Output& unwrittenAt(Index position) {
    values_.poison(position, position + 1);
    return *this;
  }

  [[nodiscard]] float floatAt(Index position) const { return static_cast<float>(values_[position]); }

  [[nodiscard]] Judgement judged(const Traits& traits = {}) const {
    const Case& anyCase = reference_->anyCase();
    return judge(*reference_, values_, {Tolerances().lookup(opNameOf(anyCase), precisionOf(anyCase), "mine"), traits});
  }
  [[nodiscard]] Status status(const Traits& traits = {}) const { return judged(traits).status; }

 private:
  std::shared_ptr<const Reference> reference_;
  Array values_;
};

std::string repeated(const std::string& values, int times) {
  std::string all = values;
  for (int i = 1; i < times; ++i) all += "," + values;
  return all;
}

TEST(RowRule, JudgesEveryElementOfEveryOp) {
  for (const char* text : {"reduce float m=3000 n=9", "scan double m=30 n=100 axis=0", "softmax float m=30 n=100",
                           "layer_norm float m=30 n=100", "rms_norm double m=30 n=100",
                           "attention float heads=2 q_len=100 kv_len=50 d=16", "unary float fn=erf count=3000"}) {
    EXPECT_EQ(Output(text).status(), Status::kPass) << text;
    const auto nudge = [](Index position, double right) { return position == 2345 ? right + 1e-3 : right; };
    EXPECT_EQ(Output(text).changed(nudge).judged().shown, 2345) << text;
    EXPECT_EQ(Output(text).with(2345, NAN).status(), Status::kFail) << text;
    EXPECT_EQ(Output(text).unwrittenAt(2345).status(), Status::kFail) << text;
  }
}

TEST(RowRule, LetsTheRoundingOfTheOutputBuyNoSlack) {
  // exp(1) lies between these two, and well away from their middle.
  EXPECT_EQ(Output("unary bfloat16 fn=exp x=1").with(0, 2.71875).status(), Status::kPass);
  EXPECT_EQ(Output("unary bfloat16 fn=exp x=1").with(0, 2.703125).status(), Status::kFail);
}

TEST(RowRule, HoldsExactSumsToTheirBitsAndTiesToEven) {
  EXPECT_EQ(Output("reduce float x=4000000,1,2").with(0, 4000003.25).status(), Status::kFail);
  EXPECT_EQ(Output("reduce bfloat16 x=256,1").with(0, 256).status(), Status::kPass);
  EXPECT_EQ(Output("reduce bfloat16 x=256,1").with(0, 258).status(), Status::kFail);
  EXPECT_EQ(Output("reduce float x=4000000,1,2").judged().blindSpot, 0);
}

TEST(RowRule, PassesAPlainLoopOnEqualTerms) {
  constexpr int kLength = 20'000;
  float sum = 0;
  Output scan("scan float m=1 n=20000 x=0.1");
  scan.changed([&](Index, double) { return sum += 0.1F; });
  ASSERT_GT(std::abs(sum / (0.1 * kLength) - 1), 4 * 0x1p-24 * std::sqrt(kLength));
  EXPECT_EQ(scan.status(), Status::kPass);
  EXPECT_EQ(Output("reduce float m=1 n=20000 x=0.1").with(0, sum).status(), Status::kPass);
  EXPECT_EQ(Output("reduce float m=1 n=20000 x=0.1").with(0, 2020).status(), Status::kFail);
}

TEST(RowRule, PassesLanesThatAreInStepWithTheData) {
  constexpr int kPeriod = 11;
  constexpr int kPeriods = 3000;
  float first = 0;
  float others = 0;
  for (int i = 0; i < kPeriods; ++i) std::tie(first, others) = std::pair(first + 1.3F, others - 0.13F);
  for (int lane = 1; lane < kPeriod; ++lane) first += others;
  EXPECT_EQ(
      Output("reduce float x=" + repeated("1.3," + repeated("-0.13", kPeriod - 1), kPeriods)).with(0, first).status(),
      Status::kPass);
}

TEST(RowRule, TakesAnyPositionOfTheMaximumAndNoOther) {
  const std::string text = "reduce float x=7,1,7;3,nan,9 fn=argmax";
  EXPECT_EQ(Output(text).with(0, 2).status(), Status::kPass);
  for (const double wrong : {1, 3, -1}) EXPECT_EQ(Output(text).with(0, wrong).status(), Status::kFail);
  EXPECT_EQ(Output(text).with(1, 2).status(), Status::kFail);
  EXPECT_EQ(Output(text).with(1, 2).status({.mayLoseNan = true}), Status::kPass);
}

TEST(RowRule, WantsExactlyZeroForMinusInfinity) {
  EXPECT_EQ(Output("softmax float x=1,-inf").with(1, 1e-44).status(), Status::kFail);
}

TEST(RowRule, WantsWhatHasNoRightValueWrittenAllTheSame) {
  for (const char* text : {"softmax float x=-inf;1", "attention float q=1;1 k=1 v=2 mask=causal_end"}) {
    EXPECT_EQ(Output(text).with(0, 5).status(), Status::kPass) << text;
    EXPECT_EQ(Output(text).unwrittenAt(0).status(), Status::kFail) << text;
    EXPECT_EQ(Output(text).with(1, 5).status(), Status::kFail) << text;
  }
  EXPECT_EQ(Output("softmax float x=-inf,-inf").status(), Status::kSkipped);
}

TEST(RowRule, SaysNothingWhereSquaresOverflowTheAccumulator) {
  const auto zero = [](Index, double) { return 0.0; };
  EXPECT_EQ(Output("rms_norm float x=1e30,2e30 weight=1,1").changed(zero).status(), Status::kSkipped);
  EXPECT_EQ(Output("rms_norm half x=1000,2000 weight=1,1").changed(zero).status(), Status::kFail);
}

TEST(RowRule, ExcusesOnlyWhatALostResultGives) {
  EXPECT_EQ(Output("rms_norm float x=1e30,2e30 weight=1,1").with(0, 42).status(), Status::kFail);
  EXPECT_EQ(Output("softmax float x=1e9,1e9").with(0, 1).status(), Status::kSkipped);
  EXPECT_EQ(Output("softmax float x=1e9,1e9").with(0, 42).status(), Status::kFail);
  EXPECT_EQ(Output("attention float q=0 k=1;1 v=3e38;3e38").with(0, HUGE_VAL).status(), Status::kSkipped);
  EXPECT_EQ(Output("attention float q=0 k=1;1 v=3e38;3e38").with(0, 42).status(), Status::kFail);
}

TEST(RowRule, FailsANumberWhereNanOrAnInfinityIsDue) {
  for (const char* text :
       {"unary float fn=sqrt x=-4", "unary half fn=log x=-1", "unary double fn=tanh x=nan", "unary float fn=sin x=inf",
        "unary float fn=exp x=inf", "reduce float x=1,nan", "scan float x=inf,1", "softmax float x=nan,1",
        "layer_norm float x=1,2 weight=nan,1", "layer_norm float x=1,2 bias=inf,1", "rms_norm float x=1,2 weight=inf,1",
        "attention float q_len=1 kv_len=2 d=1 q=nan k=1,2 v=1,2"}) {
    EXPECT_EQ(Output(text).status(), Status::kPass) << text;
    EXPECT_EQ(Output(text).with(0, 1).status(), Status::kFail) << text;
    EXPECT_EQ(Output(text).with(0, 0).status({Arithmetic::kFastMath}), Status::kFail) << text;
  }
  EXPECT_EQ(Output("unary float fn=log x=-1").with(0, -HUGE_VAL).status(), Status::kFail);
}

TEST(RowRule, FailsNanFromFiniteScoresThatHaveNoDigitsLeft) {
  EXPECT_EQ(Output("softmax float x=-1e9,-1e9").with(0, NAN).status(), Status::kFail);
  EXPECT_EQ(Output("softmax float log=true x=-1e9,-1e9").with(0, NAN).status(), Status::kFail);
  const std::string padded = "attention float q=1;1 k=1;2 v=3;4 additive_mask=true attn_mask=-1e9,-1e9;0,0";
  EXPECT_EQ(Output(padded).with(0, 3.5).status(), Status::kPass);
  EXPECT_EQ(Output(padded).with(0, 0).status(), Status::kPass);
  EXPECT_EQ(Output(padded).with(0, NAN).status(), Status::kFail);
  EXPECT_EQ(Output(padded).with(0, 42).status(), Status::kFail);
}

TEST(RowRule, LetsAKernelTakeTheLowestNumberOfAGeneratedMaskForMinusInfinity) {
  const auto lostWhereHidden = [](Index, double right) { return right == 0 ? NAN : right; };
  Output output("attention float heads=3 q_len=32 kv_len=1 d=16 additive_mask=true");
  EXPECT_EQ(output.changed(lostWhereHidden).status(), Status::kPass);
}

TEST(RowRule, LetsAHiddenInfinitySpoilItsOwnColumnOnly) {
  const std::string text = "attention float q=1,1;1,1 k=1,1;1,1 v=1,2;inf,3 mask=causal";
  EXPECT_EQ(Output(text).with(0, NAN).status(), Status::kPass);
  EXPECT_EQ(Output(text).with(1, NAN).status(), Status::kFail);
}

TEST(RowRule, HidesANanKeyBehindMinusInfinity) {
  const std::string text = "attention float q=1;1 k=1;nan v=3;4 additive_mask=true attn_mask=0,-inf;0,0";
  EXPECT_EQ(Output(text).with(0, 3).status(), Status::kPass);
  EXPECT_EQ(Output(text).with(0, NAN).status(), Status::kPass);
  EXPECT_EQ(Output(text).with(0, 4).status(), Status::kFail);
  EXPECT_EQ(Output(text).with(0, 3).with(1, 3).status(), Status::kFail);
}

TEST(RowRule, AllowsAMeanThatDividesEachTerm) {
  float mean = 0;
  for (int i = 0; i < 5003; ++i) mean += 1.0F / 5003;
  EXPECT_EQ(Output("reduce float m=1 n=5003 fn=mean data=ones").with(0, mean).status(), Status::kPass);
  EXPECT_EQ(Output("reduce float m=1 n=5003 fn=mean data=ones").with(0, 5002.0 / 5003).status(), Status::kFail);
}

TEST(RowRule, AllowsARunningMeanOfARamp) {
  std::string ramp = "0";
  float mean = 0;
  for (int i = 1; i < 4099; ++i) {
    const float term = static_cast<float>(i) * 0.1F;
    ramp += fmt::format(",{}", static_cast<double>(term));
    mean += (term - mean) / static_cast<float>(i + 1);
  }
  EXPECT_EQ(Output("reduce float fn=mean x=" + ramp).with(0, mean).status(), Status::kPass);
  EXPECT_EQ(Output("reduce float fn=mean x=" + ramp).with(0, mean * 1.001).status(), Status::kFail);
}

TEST(RowRule, LetsTheEqualWeightsOfACensusRoundOneWay) {
  const std::string text = "attention bfloat16 q_len=16 kv_len=30 d=32 out=float data=census";
  const auto withWeight = [&](double weight) {
    return Output(text).changed([=](Index, double right) { return right * 30 * weight; }).status();
  };
  EXPECT_EQ(withWeight(roundTo(Precision::kBfloat16, 1.0 / 30)), Status::kPass);
  EXPECT_EQ(withWeight(1.02 / 30), Status::kFail);
}

TEST(RowRule, LetsTheOneWeightOfALookupRound) {
  const auto timesWeight = [](double weight) {
    Output output("attention half q_len=64 kv_len=6 d=8 out=float data=lookup");
    return output.changed([=](Index, double right) { return right * weight; }).status();
  };
  EXPECT_EQ(timesWeight(roundTo(Precision::kHalf, std::exp(-1.0)) / std::exp(-1.0)), Status::kPass);
  EXPECT_EQ(timesWeight(1.001), Status::kFail);
}

TEST(RowRule, TakesNoWeightThatRoundsDownForACutOutput) {
  Output output("attention half q_len=256 kv_len=256 d=32 data=lookup");
  EXPECT_EQ(output.changed([](Index, double right) { return right * (1 - 0x1.8p-12); }).status(), Status::kPass);
}

TEST(RowRule, CatchesAnOutputOfAttentionThatIsCutOrNarrowed) {
  const std::string text = "attention bfloat16 q_len=64 kv_len=64 d=32 mask=causal";
  const Output wide(text + " out=float");
  const auto cut = [&](Index i, double) { return std::bit_cast<float>(std::bit_cast<int>(wide.floatAt(i)) & ~0xFFFF); };
  const auto narrow = [](Index, double right) { return roundTo(Precision::kBfloat16, right); };
  EXPECT_THAT(Output(text).changed(cut).judged().reason, ::testing::StartsWith("every element is cut"));
  EXPECT_THAT(Output(text + " out=float").changed(narrow).judged().reason,
              ::testing::StartsWith("the output has passed through"));
  EXPECT_EQ(Output(text + " out=float").changed(narrow).status({.arithmetic = Arithmetic::kNarrowPartials}),
            Status::kPass);
}

TEST(RowRule, CatchesNoiseInAttentionThatNoSingleElementShows) {
  const std::string text = "attention half q_len=64 kv_len=512 d=32 out=float";
  double size = 1e-6;
  const auto noisy = [&] {
    return Output(text).changed(
        [&](Index position, double right) { return right + (position % 2 == 0 ? size : -size); });
  };
  while (noisy().status() == Status::kPass) size *= 1.25;
  EXPECT_THAT(noisy().judged().reason, ::testing::StartsWith("RMS"));
}

TEST(RowRule, MindsTheSignOfAZero) {
  EXPECT_EQ(Output("unary float fn=sin x=-0").with(0, 0).status(), Status::kFail);
  EXPECT_EQ(Output("unary float fn=relu x=-0").with(0, 0).status(), Status::kPass);
}

TEST(RowRule, AllowsFlushingAndIntrinsicsOnlyWhereTheyAreDeclared) {
  Output flushed("unary float fn=sqrt x=1e-40");
  EXPECT_EQ(flushed.with(0, 0).status(), Status::kFail);
  EXPECT_EQ(flushed.status({.flushesToZero = true}), Status::kPass);

  Output rough("unary float fn=sin x=0.001");
  EXPECT_EQ(rough.with(0, 0.0010002).status(), Status::kFail);
  EXPECT_EQ(rough.status({Arithmetic::kFastMath}), Status::kPass);
  EXPECT_EQ(rough.with(0, 0.001001).status({Arithmetic::kFastMath}), Status::kFail);
}

}  // namespace row_rule_test

}  // namespace gpuconform
