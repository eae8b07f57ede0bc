#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"
#include "src/inputs/read_case.h"
#include "src/oracle/oracle.h"
#include "src/tensor/rows.h"

// The references of the other convolutions and of the row ops, on cases small enough to work out by hand.

namespace gpuconform {
namespace row_reference_test {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

Case read(const std::string& text) {
  std::vector<std::string> notes;
  return readCase(text, notes);
}

// In the order of the coordinates.
Row resultOf(const std::string& text) {
  const Case anyCase = read(text);
  const Array expected = makeReference(anyCase, makeInputs(anyCase, 1))->expected();
  const Array inOrder(Precision::kDouble, Layout::rowMajor(expected.shape()));
  copyElements(expected, inOrder);
  return {inOrder.storage<double>(), inOrder.storage<double>() + inOrder.size()};
}

auto isNear(const Row& values) { return Pointwise(DoubleNear(1e-12), values); }

TEST(ConvForward, SlidesTheFilterOverThePaddedImage) {
  EXPECT_THAT(resultOf("conv_forward float x=1,2,3 filter=10,1"), ElementsAre(12, 23));
  EXPECT_THAT(resultOf("conv_forward float x=1,2,3 filter=10,1 flip=true"), ElementsAre(21, 32));
  EXPECT_THAT(resultOf("conv_forward float x=1,2,3 filter=10,1 pad=0,1 stride=2"), ElementsAre(1, 23));
  EXPECT_THAT(resultOf("conv_forward float x=1,2,3 filter=10,1 bias_axis=k bias=-20 activation=relu"),
              ElementsAre(0, 3));
}

TEST(ConvBackwardData, LeavesZerosWhereAStrideSkips) {
  EXPECT_THAT(resultOf("conv_backward_data float h=1 w=6 dy=1,2 filter=10,1 stride=3"),
              ElementsAre(10, 1, 0, 20, 2, 0));
  EXPECT_THAT(resultOf("conv_backward_data float h=1 w=3 dy=1,2 filter=10,1"), ElementsAre(10, 21, 2));
}

TEST(Reduce, GivesOneValueForEachRowOrColumn) {
  EXPECT_THAT(resultOf("reduce float x=1,5,3;-4,-2,-6"), ElementsAre(9, -12));
  EXPECT_THAT(resultOf("reduce float x=1,5,3;-4,-2,-6 axis=0 fn=mean"), ElementsAre(-1.5, 1.5, -1.5));
  EXPECT_THAT(resultOf("reduce half x=1,5,3;-4,-2,-6 fn=max"), ElementsAre(5, -2));
  EXPECT_THAT(resultOf("reduce half x=1,5,3;-4,-2,-6 fn=min"), ElementsAre(1, -6));
}

TEST(Reduce, KeepsANan) {
  EXPECT_THAT(resultOf("reduce float x=9,nan,3 fn=max"), ElementsAre(IsNan()));
  EXPECT_THAT(resultOf("reduce float x=9,nan,3;1,2,7 fn=argmax"), ElementsAre(1, 2));
}

TEST(Scan, IncludesTheElementItself) {
  EXPECT_THAT(resultOf("scan float x=1,2,3;4,5,6"), ElementsAre(1, 3, 6, 4, 9, 15));
  EXPECT_THAT(resultOf("scan float x=1,2,3;4,5,6 axis=0"), ElementsAre(1, 2, 3, 5, 7, 9));
}

TEST(Softmax, GivesNothingToMinusInfinity) {
  EXPECT_THAT(resultOf("softmax double x=1000,-inf,1000"), ElementsAre(0.5, 0, 0.5));
  EXPECT_THAT(resultOf("softmax double x=7,-inf,7 log=true"),
              ElementsAre(-std::numbers::ln2, -HUGE_VAL, -std::numbers::ln2));
}

TEST(Norms, DivideByNWithEpsInsideTheRoot) {
  EXPECT_THAT(resultOf("layer_norm double x=1,7 weight=5,10 bias=1,2 eps=16"), isNear({-2, 8}));
  EXPECT_THAT(resultOf("rms_norm double x=1,7 weight=6,12 eps=11"), isNear({1, 14}));
}

TEST(Attention, AveragesTheValuesThatAQuerySees) {
  const std::string equalScores = "attention double q=0;0 k=1;1;1 v=3;6;12 ";
  EXPECT_THAT(resultOf(equalScores), isNear({7, 7}));
  EXPECT_THAT(resultOf(equalScores + "mask=causal"), isNear({3, 4.5}));
  EXPECT_THAT(resultOf(equalScores + "mask=causal_end"), isNear({4.5, 7}));
  EXPECT_THAT(resultOf(equalScores + "mask=causal_end window=1"), isNear({6, 12}));
  EXPECT_THAT(resultOf(equalScores + "window=1"), isNear({7, 9}));
  EXPECT_THAT(resultOf(equalScores + "additive_mask=true attn_mask=0,-inf,0;-inf,-inf,5"), isNear({7.5, 12}));
}

TEST(Attention, ScalesByTheRootOfDUnlessTold) {
  const std::string keys = "attention double q=1,1,1,1 k=1,1,0,0;0,0,0,0 v=1,1,1,1;0,0,0,0";
  EXPECT_NEAR(resultOf(keys)[0], 1 / (1 + std::exp(-1)), 1e-12);
  EXPECT_NEAR(resultOf(keys + " scale=2")[0], 1 / (1 + std::exp(-4)), 1e-12);
}

TEST(Unary, TellsTheTwoGelusApart) {
  EXPECT_THAT(resultOf("unary double fn=gelu x=1"), isNear({0.8413447460685429}));
  EXPECT_THAT(resultOf("unary double fn=gelu_tanh x=1"), isNear({0.8411919906082768}));
}

TEST(Unary, TakesEveryBitPatternOnce) {
  const Array x = makeInputs(read("unary bfloat16 data=all"), 1)[0];
  ASSERT_EQ(x.size(), 65536);
  for (Index i = 0; i < x.size(); ++i) ASSERT_EQ(x.storage<std::uint16_t>()[i], i);

  Index next = 0;
  for (const Unary& piece : std::get<Unary>(read("unary float data=all")).pieces()) {
    ASSERT_EQ(piece.first, next);
    ASSERT_EQ(caseText(read(caseText(piece))), caseText(piece));
    next += piece.elements();
  }
  EXPECT_EQ(next, Index{1} << 32);
}

TEST(Softmax, HasLargeLinesWhoseMaximumNoPartCanStandFor) {
  constexpr Index kLength = 1000;
  const Array x = makeInputs(read("softmax float m=3 n=1000 data=large"), 1).front();
  for (const Index line : {1, 2}) {
    Row values(kLength);
    x.read(line * kLength, values);
    std::ranges::sort(values, std::greater());
    EXPECT_EQ(std::exp(static_cast<float>(values[0] - values[1])), HUGE_VALF);
  }
}

TEST(RowOps, AgreeWithTheirDefinitions) {
  for (const char* text :
       {"reduce double m=7 n=33 axis=0 fn=mean ld_pad=2 offset=1", "reduce float m=7 n=33 fn=argmax",
        "scan double m=7 n=33 axis=0 ld_pad=1", "softmax double m=7 n=33 log=true",
        "layer_norm double m=7 n=33 offset=3", "rms_norm double m=7 n=33", "unary double fn=silu count=99 offset=1",
        "attention double batch=2 heads=6 kv_heads=2 q_len=70 kv_len=90 d=5 mask=causal_end window=9 layout=bshd",
        "conv_forward double n=2 c=4 d=4 h=7 w=8 k=6 t=2 r=3 s=2 stride=2,1,3 pad=1 dilation=1,2,1 groups=2 flip=true",
        "conv_backward_data double n=2 c=4 d=4 h=7 w=8 k=6 t=2 r=3 s=2 stride=2,1,3 dilation=1,2,1 groups=2 pad=1",
        "conv_backward_data double n=2 c=4 h=7 w=8 k=6 r=3 s=2 stride=2,3 pad=1 groups=2 layout=nhwc"}) {
    const Case anyCase = read(text);
    const auto reference = makeReference(anyCase, makeInputs(anyCase, 1));
    const Array& expected = reference->expected();
    for (Index i = 0; i < expected.size(); ++i)
      ASSERT_NEAR(expected[i], static_cast<double>(reference->definitionAt(expected.coordinatesOf(i)).value), 1e-13)
          << text;
  }
}

TEST(RowOps, LeaveWhatFollowsFromOtherKeysOutOfTheirText) {
  EXPECT_EQ(caseText(read("attention half heads=4 kv_heads=4 q_len=1 kv_len=2 d=64 scale=0.125")),
            "attention half heads=4 q_len=1 kv_len=2 d=64");
  EXPECT_EQ(caseText(read("attention half heads=4 kv_heads=1 q_len=1 kv_len=2 d=64 scale=1")),
            "attention half heads=4 kv_heads=1 q_len=1 kv_len=2 d=64 scale=1");
  EXPECT_EQ(caseText(read("reduce half m=1 n=2 fn=argmax out=int32")), "reduce half m=1 n=2 fn=argmax");
}

TEST(RowOps, NameTheKeyOfABadShape) {
  const std::string attention = "attention half q_len=1 kv_len=2 d=8 ";
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {attention + "heads=6 kv_heads=4", "kv_heads does not divide heads"},
      {attention + "kv_heads=0", "kv_heads is 0"},
      {attention + "window=-1", "window is"},
      {attention + "attn_mask=0", "additive_mask=true"},
      {"attention half q_len=1 d=8", "kv_len is missing"},
      {"rms_norm float m=1 n=2 eps=-1", "eps is negative"},
      {"softmax float m=1 n=2 axis=2", "axis is"},
      {"reduce float m=1 n=0 fn=max", "n is 0"},
      {"reduce half m=1 n=2 fn=argmax out=float", "int32"},
      {"unary float", "count is missing"},
      {"unary double data=all", "data=all"},
      {"unary half data=all count=65537", "count"},
      {"scan float m=1 n=2 data=lookup", "data=lookup"},
      {"softmax e4m3 m=1 n=2", "gemm only"},
      {"conv_forward float x=1 filter=1 bias_axis=m", "bias_axis=k"},
      {"gemm float m=1 n=1 k=1 bias_axis=k", "m or n"}};
  for (const auto& each : refusals)
    EXPECT_THAT([&] { read(each.first); }, ThrowsMessage<InputError>(HasSubstr(each.second))) << each.first;
}

}  // namespace row_reference_test

}  // namespace gpuconform
