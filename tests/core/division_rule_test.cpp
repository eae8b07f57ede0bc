// The rule for modulus and integer divide.

#include "errors.h"

namespace gpuconform {
namespace {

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

}  // namespace
}  // namespace gpuconform
