// The rows of SYSTEMML-1975 and MAHOUT-2003 that take a faulty subject or reference to show.
// suites/regressions.cpp runs the same cases on the real subjects.

#include <algorithm>

#include "support.h"

namespace gpuconform {
namespace {

// A correct subject whose order of summation is not Eigen's.
void computeByPlainLoops(const Attempt& attempt) {
  for (Index i = 0; i < attempt.output.size(); ++i) {
    attempt.output.set(i, plainSum(attempt.sums().sumAt(i), attempt.reference.precision(), 2));
  }
}

TEST(SystemMl1975, AFractionFromIntegersFailsADirectAlgorithmButNotAnFft) {
  Attempt attempt("conv_backward_filter float n=32 c=3 h=64 w=64 k=3 r=5 s=5 data=int8");
  computeByPlainLoops(attempt);
  EXPECT_EQ(attempt.status(), Status::kPass);

  EXPECT_EQ(attempt.statusWith(0, attempt.output[0] - 0.3125), Status::kFail);
  attempt.traits.arithmetic = Arithmetic::kFft;
  EXPECT_EQ(attempt.status(), Status::kPass);
}

TEST(SystemMl1975, CancellationPassesButRaisesAFalseAlarmAtAFixedThreshold) {
  for (const char* text : {"gemm float m=32 n=256 k=1966", "gemm float m=128 n=128 k=1024 trans=tt"}) {
    Attempt attempt(text);
    computeByPlainLoops(attempt);
    EXPECT_EQ(attempt.status(), Status::kPass) << text;

    attempt.tolerances.overlay("overrides: [{op: gemm, relative: 1e-5}]", "systemml.yaml");
    const Judgement judgement = attempt.judgement();
    EXPECT_EQ(judgement.status, Status::kFail) << text;
    EXPECT_THAT(judgement.reason, HasSubstr("threshold 1.0e-05 (systemml.yaml: overrides[0].relative)"));
  }
}

TEST(SystemMl1975, ADroppedTransposeFails) {
  Attempt attempt("gemm float m=1 n=128 k=128 trans=nt a_density=0.1");
  std::vector<Array> misread = attempt.reference.operands();
  misread[1] = misread[1].viewedAs(misread[1].layout().transposed());

  attempt.output = SumReference(caseOf("gemm float m=1 n=128 k=128"), misread).expected();

  EXPECT_EQ(attempt.status(), Status::kFail);
}

TEST(SystemMl1975, AReferenceThatLosesASparseSelfProductGetsTheBlame) {
  for (const char* text : {"syrk float n=128 k=128 trans=t density=0.03",
                           "spgemm float m=128 k=128 n=128 trans=t self=true density=0.03"}) {
    const Attempt attempt(text);
    std::ranges::fill(attempt.reference.expected().bytes(), std::byte{0});

    const Judgement judgement = attempt.judgement();

    EXPECT_EQ(judgement.status, Status::kReferenceFault) << text;
    EXPECT_THAT(judgement.reason, HasSubstr("the Eigen reference is wrong, not the subject"));
  }
}

const std::string kFiveByAlmost5Over64 = " rule=naive x=5 y=0x1.400000e33ca3p-4";

TEST(SystemMl1975, EachPrecisionHasItsOwnRightQuotient) {
  const Attempt inFloat("int_divide float" + kFiveByAlmost5Over64);
  const Attempt inDouble("int_divide double" + kFiveByAlmost5Over64);
  EXPECT_EQ(inFloat.statusWith(0, 64), Status::kPass);
  EXPECT_EQ(inFloat.statusWith(0, 63), Status::kFail);
  EXPECT_EQ(inDouble.statusWith(0, 63), Status::kPass);
  EXPECT_EQ(inDouble.statusWith(0, 64), Status::kFail);
}

TEST(SystemMl1975, EachPrecisionHasItsOwnRightModulus) {
  EXPECT_THAT(resultOf("modulus float" + kFiveByAlmost5Over64), ElementsAre(0));
  EXPECT_NEAR(resultOf("modulus double" + kFiveByAlmost5Over64).at(0), 0.07812479, 1e-8);
  EXPECT_EQ(Attempt("modulus float" + kFiveByAlmost5Over64).statusWith(0, 0.078125), Status::kFail);
}

const std::string kMahout = "spgemm double m=1000 k=1000 n=1000 density=0.002";

TEST(Mahout2003, UnsortedColumnsGiveTheSameProduct) {
  Attempt attempt(kMahout + " b_columns=shuffled");
  attempt.output = referenceOf(kMahout).expected();
  EXPECT_EQ(attempt.status(), Status::kPass);
}

TEST(Mahout2003, SortingTheColumnsWithoutTheirValuesFails) {
  Attempt attempt(kMahout + " b_columns=shuffled");
  std::vector<Array> misread = attempt.reference.operands();
  misread[1] = misread[1].viewedAs(referenceOf(kMahout).operands()[1].pattern());

  attempt.output = SumReference(attempt.reference.anyCase(), misread).expected();

  EXPECT_EQ(attempt.status(), Status::kFail);
}

}  // namespace
}  // namespace gpuconform
