// How often the rule lets a tensor core cut a sum.

#include "errors.h"
#include "given.h"
#include "reference/narrow_order.h"

namespace gpuconform {
namespace {

Status statusInStepsOf(Index terms, const Attempt& attempt) {
  TensorCore core = tensorCoreOf(Precision::kHalf);
  core.termsAtOnce = terms;
  for (Index i = 0; i < attempt.output.size(); ++i)
    attempt.output.set(i, sumOnTensorCore(attempt.sums().sumAt(i), core));
  return attempt.status();
}

TEST(TensorCore, MayCutAfterEachTermWhereZerosFillItsSteps) {
  for (const std::string text : {"conv_forward half n=1 c=1 h=73 w=73 k=1 r=64 s=64 out=float",
                                 "conv_backward_data half n=1 c=1 h=64 w=64 k=1 r=63 s=63 pad=31 out=float",
                                 "conv_backward_data half n=1 c=1 h=32 w=32 k=4096 r=4 s=4 stride=4 out=float",
                                 "gemm half m=8 n=8 k=80000 a_density=0.05 out=float",
                                 "conv_backward_filter half n=4000 c=8 h=1 w=1 k=8 r=1 s=1 pad=2 out=float",
                                 "spmm half m=8 k=80000 n=8 density=0.05 out=float"}) {
    for (const char* data : {" data=signed", " data=positive", " data=cancel"})
      EXPECT_EQ(statusInStepsOf(1, Attempt(text + data)), Status::kPass) << text << data;
  }
}

TEST(TensorCore, MayDoSoOnOwnDataOfAnyKind) {
  constexpr Index kLength = 4096;
  auto op = std::get<ConvForward>(caseOf("conv_forward half n=8 c=1 h=1 w=4096 k=8 r=1 s=4096 out=float"));
  const std::vector<Array> operands = makeInputs(op, 1);
  op.x = "x.npy";
  op.filter = "filter.npy";
  std::uint64_t seed = 0;
  for (const auto& [kind, values] : kindsOfData()) {
    Random random(++seed);
    for (const bool isLeft : {true, false}) {
      const Array& factor = operands[isLeft ? 0 : 1];
      for (Index i = 0; i < factor.size(); ++i)
        factor.set(i, values({isLeft, i / kLength, i % kLength, static_cast<double>(i % kLength) / kLength}, random));
    }
    EXPECT_EQ(statusInStepsOf(1, Attempt(makeReference(op, operands))), Status::kPass) << kind;
  }
}

TEST(TensorCore, ExcusesNothingByAUsersZerosThatLieTogether) {
  const auto [op, operands] = Given::caseWith(
      "gemm half m=32 n=32 k=65536 out=float",
      [](const Place& at, Random& random) { return at.step < 4096 ? normal(at, random) : 0; }, 1);
  const Attempt attempt(makeReference(op, operands));
  EXPECT_EQ(statusInStepsOf(16, attempt), Status::kPass);
  for (Index i = 0; i < attempt.output.size(); ++i) attempt.output.set(i, roundTo(Precision::kHalf, attempt.output[i]));
  EXPECT_EQ(attempt.status(), Status::kFail);
}

TEST(TensorCore, MayNotCutAfterEachTermWhereItsStepsAreFull) {
  for (const char* text : {"conv_forward half n=1 c=448 h=4 w=4 k=16 r=3 s=3 out=float",
                           "conv_backward_data half n=1 c=16 h=2 w=2 k=4096 r=1 s=1 out=float",
                           "conv_backward_filter half n=16000 c=8 h=1 w=1 k=8 r=1 s=1 out=float",
                           "spmm half m=8 k=4000 n=8 density=1 out=float", "gemm half m=8 n=8 k=4000 out=float"}) {
    EXPECT_EQ(statusInStepsOf(16, Attempt(text)), Status::kPass) << text;
    EXPECT_EQ(statusInStepsOf(1, Attempt(text)), Status::kFail) << text;
  }
}

}  // namespace
}  // namespace gpuconform
