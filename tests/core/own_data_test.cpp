// Users' own operands, of which the rule knows nothing.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "given.h"
#include "src/oracle/sum/bulk_clearing.h"
#include "src/oracle/sum/narrowing.h"
#include "src/oracle/sum/screen.h"

namespace gpuconform {
namespace {

using ::testing::HasSubstr;

TEST(OwnData, PassesABackwardLoopOnTermsThatGrow) {
  const Given given("gemm float m=8 n=8 k=65536", [](const Place& at, Random& random) {
    return (1 + uniform(at, random)) * (at.isLeft ? std::exp2(30 * at.share) : 1);
  });
  given.compute([](Sum sum, Index) {
    std::ranges::reverse(sum.terms);
    return plainSum(sum, Precision::kFloat, 1);
  });
  EXPECT_EQ(given.judgement().status, Status::kPass);
}

TEST(OwnData, PassesLanesInStepWithAPeriod) {
  for (const auto& [period, lanes] : {std::pair(3, 3), std::pair(3, 6), std::pair(97, 97)}) {
    const Given given("gemm float m=5 n=5 k=29100", periodic(period));
    given.compute([count = lanes](const Sum& sum, Index) { return plainSum(sum, Precision::kFloat, count); });
    EXPECT_EQ(given.judgement().status, Status::kPass) << period << " " << lanes;
  }
}

TEST(OwnData, AloneNeedsTheUnusualLanesOnAVeryLongSum) {
  const std::string shape = "gemm float m=1 n=1 k=1100000 ";
  const Given given(shape, periodic(97));
  given.compute([](const Sum& sum, Index) { return plainSum(sum, Precision::kFloat, 97); });
  EXPECT_EQ(given.judgement().status, Status::kPass);
  for (const char* data : {"data=positive", "data=ones alpha=0.7", "data=cancel alpha=0.7"}) {
    const Attempt generated(shape + data);
    const Sum sum = generated.sums().sumAt(0);
    for (const int lanes : {3, 97, 1000})
      EXPECT_EQ(generated.statusWith(0, plainSum(sum, Precision::kFloat, lanes)), Status::kPass) << data << lanes;
  }
}

TEST(OwnData, PassesAConvolutionWhoseLoopsAreNestedOtherwise) {
  constexpr Index kSide = 40;
  auto op =
      std::get<ConvBackwardFilter>(caseOf("conv_backward_filter float n=256 c=4 h=40 w=40 k=4 r=1 s=1 data=positive"));
  const std::vector<Array> operands = makeInputs(op, 1);
  for (Index i = 0; i < operands[1].size(); ++i) operands[1].set(i, operands[1][i] * (i % kSide < kSide / 2 ? -1 : 1));
  op.dy = "dy.npy";
  const Attempt attempt(makeReference(op, operands));
  for (Index i = 0; i < attempt.output.size(); ++i) {
    const std::vector<Term> terms = attempt.sums().sumAt(i).terms;
    Sum byColumns;
    for (Index column = 0; column < kSide; ++column) {
      for (Index term = column; term < std::ssize(terms); term += kSide) byColumns.terms.push_back(terms[term]);
    }
    attempt.output.set(i, plainSum(byColumns, Precision::kFloat, 1));
  }
  EXPECT_EQ(attempt.status(), Status::kPass);
  EXPECT_EQ(attempt.statusWith(5, attempt.output[5] + 40), Status::kFail);
}

TEST(OwnData, PassesTermsFarBelowTheSmallestNumber) {
  for (const char* text : {"gemm double m=1 n=1 k=3 a=1e-320 b=1e-320", "syrk double n=20 k=3 a=1e-310 alpha=1e-20",
                           "spmv double m=2 k=3 a=1e-320 x=1e-320", "gemm float m=1 n=1 k=3 a=1e-44 b=1e-44"}) {
    const Attempt attempt(text);
    const Judgement judgement = attempt.judgement();
    EXPECT_EQ(judgement.status, Status::kPass) << text;
    EXPECT_LT(judgement.threshold.value_or(0), 1e-3) << text;
    EXPECT_EQ(attempt.statusWith(0, formatOf(attempt.reference.precision()).smallestNormal), Status::kFail) << text;
  }
}

TEST(OwnData, LetsNoRowOfSubnormalsExcuseTheErrorOfTheOthers) {
  const Given given("gemm float m=64 n=64 k=512", [](const Place& at, Random& random) {
    return normal(at, random) * (at.isLeft && at.line == 5 ? 1e-29 : 1e-14);
  });
  const auto judgementWithInputsOf = [&](int bits) {
    given.compute([&](Sum sum, Index) {
      for (Term& term : sum.terms) {
        term = {narrowed(term.left, bits, Rounding::kNearestEven), narrowed(term.right, bits, Rounding::kNearestEven)};
      }
      return plainSum(sum, Precision::kFloat, 8);
    });
    return given.judgement();
  };
  EXPECT_EQ(judgementWithInputsOf(24).status, Status::kPass);
  EXPECT_THAT(judgementWithInputsOf(18).reason, HasSubstr("RMS of the relative error"));
}

TEST(OwnData, TakesAnEmptyOutput) {
  for (const char* text : {"gemm float m=0 n=3 k=4 b=1", "syrk double n=0 k=4 a=1", "spmm float m=0 k=2 n=3 b=1"}) {
    EXPECT_EQ(Attempt(text).status(), Status::kPass) << text;
  }
}

TEST(OwnData, TakesOneProductWithAlphaAsWrittenOrAsRounded) {
  const Attempt attempt("gemm float a=9 b=1 alpha=0.1");
  const float asRounded = 0.1F * 9;
  ASSERT_NE(asRounded, 0.9F);
  EXPECT_EQ(attempt.statusWith(0, asRounded), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, 0.9F), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, std::nextafter(asRounded, 1.0F)), Status::kFail);
}

TEST(OwnData, GivesTheErrorOfASumWithoutTerms) {
  const Attempt attempt("gemm float a=0,0 b=3;-3", {Arithmetic::kHalf});
  attempt.output.set(0, 1e-5);
  EXPECT_THAT(attempt.judgement().reason, HasSubstr("error 1.0e-05"));
}

TEST(OwnData, FailsOneElementOrTileOfALongProduct) {
  const Given given("gemm float m=128 n=128 k=8192", normal);
  given.output.set(777, given.output[777] + 4);
  EXPECT_EQ(given.judgement().status, Status::kFail);
  EXPECT_EQ(given.judgement().isBad.size(), 1);

  given.scale(1);
  for (const Index row : {64, 65, 66, 67}) {
    for (const Index column : {8, 9, 10, 11}) {
      const Term last = given.reference.sumAt({row, column}).terms.back();
      given.output.set(row + 128 * column, given.output[row + 128 * column] - last.left * last.right);
    }
  }
  EXPECT_EQ(given.judgement().status, Status::kFail);
}

TEST(OwnData, FailsARowOfZeros) {
  const Given given("gemm float m=64 n=8 k=131072", normal);
  for (Index column = 0; column < 8; ++column) given.output.set(5 + 64 * column, 0);
  EXPECT_EQ(given.judgement().status, Status::kFail);
}

TEST(OwnData, FailsNarrowInputsInAFewElements) {
  for (const auto& [text, bits] :
       {std::pair("gemm float m=1 n=8 k=4096", 8), std::pair("gemm float m=1 n=8 k=4096", 13),
        std::pair("gemm double m=1 n=1 k=4096", 24)}) {
    const Given given(text, normal);
    given.compute([width = bits](Sum sum, Index) {
      for (Term& term : sum.terms) term.left = narrowed(term.left, width, Rounding::kNearestEven);
      return static_cast<double>(exactValue(sum));
    });
    EXPECT_EQ(given.judgement().status, Status::kFail) << text << " " << bits;
  }
}

TEST(OwnData, FailsZerosAndTwoPerCentInTheNarrowClasses) {
  for (const Values& values : std::vector<Values>{normal, uniform}) {
    const Given given("gemm float m=8 n=8 k=65536", values);
    for (const Arithmetic arithmetic : {Arithmetic::kTf32, Arithmetic::kHalf}) {
      for (const double factor : {0.0, 1.02}) {
        given.scale(factor);
        EXPECT_EQ(given.judgement(arithmetic).status, Status::kFail) << nameOf(arithmetic) << " " << factor;
      }
    }
  }
}

TEST(OwnData, FailsASmallLossThatGeneratedDataWouldShow) {
  int failures = 0;
  for (const int length : {30, 500, 6000}) {
    for (const double loss : {1.2, 1.5, 1.8, 2.2, 2.7}) {
      const Attempt generated(fmt::format("gemm float m=24 n=24 k={}", length));
      Random random(length);
      for (Index i = 0; i < generated.output.size(); ++i) {
        const double error = loss * 0x1p-24 * length / 3 * std::normal_distribution()(random);
        generated.output.set(i, generated.output[i] + error);
      }
      Gemm op = std::get<Gemm>(generated.reference.anyCase());
      op.a = "a.npy";
      const Status asFiles =
          judge(SumReference(op, generated.reference.operands()), generated.output, generated.standard()).status;
      EXPECT_EQ(asFiles, generated.status()) << length << " " << loss;
      failures += asFiles == Status::kFail ? 1 : 0;
    }
  }
  EXPECT_GE(failures, 9);
}

TEST(OwnData, FailsTwoPerCentInHalfNearItsSubnormals) {
  const Given given("gemm float m=16 n=16 k=1000", normalTimes(1e-3));
  for (const double factor : {0.6, 1.02, 1.2}) {
    given.scale(factor);
    EXPECT_EQ(given.judgement(Arithmetic::kHalf).status, Status::kFail) << factor;
  }
}

TEST(OwnData, SkipsWhatHalfCannotHoldButNoOtherElement) {
  const Attempt attempt("gemm float a=7e4;300;2 b=1e-3,300", {Arithmetic::kHalf});
  for (const auto& [position, status] : {std::pair(0, Status::kSkipped), {4, Status::kSkipped}, {5, Status::kFail}}) {
    attempt.output.set(position, HUGE_VAL);
    EXPECT_EQ(attempt.status(), status) << position;
  }
}

TEST(OwnData, DoesNotPassAnOverflowThatNoPlainLoopHas) {
  const Given given("gemm float m=4 n=4 k=4096", normalTimes(7e17));
  EXPECT_EQ(given.judgement().status, Status::kPass);
  given.scale(NAN);
  EXPECT_EQ(given.judgement().status, Status::kSkipped);
  EXPECT_THAT(given.judgement().reason, HasSubstr("overflows"));
}

TEST(OwnData, FailsAnInfinityOfASignThatTheTermsLack) {
  const Attempt attempt("gemm float a=3e38,3e38,-1 b=1;1;1");
  EXPECT_EQ(attempt.statusWith(0, HUGE_VAL), Status::kPass);
  EXPECT_EQ(attempt.statusWith(0, -HUGE_VAL), Status::kFail);
}

TEST(OwnData, SkipsTransformsWhereTheirErrorDoesNotFollowTheResult) {
  const std::string shape = "conv_backward_filter float n=1 c=1 h=1 w=2 k=1 r=1 s=1 ";
  const auto statusWith = [&](const std::string& operands, double value) {
    return Attempt(shape + operands, {Arithmetic::kFft}).statusWith(0, value);
  };
  EXPECT_EQ(statusWith("x=1e4,1e-4 dy=1e-4,1e4", 3), Status::kSkipped);
  EXPECT_EQ(statusWith("x=1e4,1e-4 dy=1e-4,1e4", 1e6), Status::kFail);
  EXPECT_EQ(statusWith("x=inf,1 dy=1,1", NAN), Status::kSkipped);
  EXPECT_EQ(statusWith("x=1,1 dy=1,1", 3), Status::kFail);
}

TEST(OwnData, ClearsAPlainLoopOnConstantsInBulk) {
  for (const auto& [values, lanes] : {std::pair<Values, int>(constant, 1), std::pair<Values, int>(periodic(12), 12)}) {
    const Given given("gemm float m=70 n=33 k=9001", values);
    given.compute([count = lanes](const Sum& sum, Index) { return plainSum(sum, Precision::kFloat, count); });
    const double right = given.output[99];
    given.output.set(99, right + given.reference.scales(Norm::kEuclidean)[99] / 4);
    const Standard standard = given.standard();
    const SumBounds bounds(given.reference.anyCase(), standard);
    PositionSet suspects = screenSums(given.reference, bounds, given.output).suspects;
    EXPECT_GT(suspects.size(), 1000) << lanes;
    clearInBulk(given.reference, bounds, given.output, suspects);
    EXPECT_LT(suspects.size(), 500) << lanes;
    EXPECT_TRUE(suspects[99]) << lanes;
    EXPECT_EQ(given.judgement().shown, 99) << lanes;
    given.output.set(99, right);
    EXPECT_EQ(given.judgement().status, Status::kPass) << lanes;
  }
}

TEST(ResultInOrder, HasTheBitsOfPlainOrdersInChunks) {
  const SumReference reference = referenceOf("gemm float m=3 n=2 k=700");
  int compared = 0;
  runPlainOrders(reference.sumAt(4), Precision::kFloat, Lanes::kAll, [&](const PlainRun& run) {
    if (run.order.chunk == 1) return false;
    EXPECT_EQ(reference.resultInOrder(run.order).value()[4], run.value) << run.order.lanes << " " << run.order.chunk;
    ++compared;
    return false;
  });
  EXPECT_GT(compared, 50);
}

TEST(ResultInOrder, HasTheBitsOfPlainLoops) {
  for (const char* text : {"gemm float m=70 n=65 k=300 trans=tn batch=2 alpha=0.7 beta=1.3", "syrk double n=9 k=131",
                           "conv_backward_filter float n=3 c=4 h=9 w=9 k=6 r=2 s=3 groups=2"}) {
    const SumReference reference = referenceOf(text);
    for (const bool isBackward : {false, true}) {
      const Array result = reference.resultInOrder({7, isBackward}).value_or(Array{});
      ASSERT_EQ(result.size(), reference.expected().size());
      for (const Index position : spreadPositions(result.size(), 50)) {
        Sum sum = reference.sumAt(position);
        if (isBackward) std::ranges::reverse(sum.terms);
        ASSERT_EQ(result[position], plainSum(sum, reference.precision(), 7)) << text << " at " << position;
      }
    }
  }
}

}  // namespace
}  // namespace gpuconform
