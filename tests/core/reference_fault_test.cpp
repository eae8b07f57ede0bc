// Where Eigen's result is the wrong one.

#include "errors.h"

namespace gpuconform {
namespace {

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

}  // namespace
}  // namespace gpuconform
