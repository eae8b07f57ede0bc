#include "src/engine/check.h"

#include "src/inputs/read_case.h"
#include "src/inputs/source.h"
#include "src/oracle/oracle.h"
#include "support.h"

namespace gpuconform {
namespace {

Status check(const std::string& text, const std::string& actual) {
  std::vector<std::string> notes;
  const Case anyCase = readCase(text, notes);
  return checkResult(anyCase, makeInputs(anyCase, 1), loadSource(actual, precisionOf(anyCase)).array, Tolerances(), {})
      .status;
}

TEST(Check, PassesTheProductAndFailsItsTranspose) {
  EXPECT_EQ(check("gemm float a=1,2;3,4 b=5,6;7,8", "19,22;43,50"), Status::kPass);
  EXPECT_EQ(check("gemm float a=1,2;3,4 b=5,6;7,8", "19,43;22,50"), Status::kFail);
}

TEST(Check, NeedsNoPaddingInTheResult) {
  EXPECT_EQ(check("gemm float ld_pad=3 offset=1 a=1;2 b=3,4", "3,4;6,8"), Status::kPass);
}

TEST(Check, IgnoresTheTriangleThatSyrkDoesNotFill) {
  EXPECT_EQ(check("syrk double fill=upper a=1;2", "1,2;99,4"), Status::kPass);
}

TEST(Check, TakesASparseResultInAnyColumnOrder) {
  const TemporaryFile result("c.mtx", "%%MatrixMarket matrix coordinate real general\n1 3 2\n1 3 8\n1 1 6\n");
  EXPECT_EQ(check("spgemm double a=2 b=3,0,4", result.path()), Status::kPass);
}

TEST(Check, ComparesShapesBeforeItMakesASparseResultDense) {
  const TemporaryFile result("c.mtx", "%%MatrixMarket matrix coordinate real general\n1000000 1000000 0\n");
  EXPECT_THAT([&] { check("gemm float a=1 b=1", result.path()); }, isRefusedWith("its shape is 1000000x1000000"));
}

TEST(Check, RefusesOneValueForALargerResult) {
  EXPECT_THAT([] { check("gemm float a=1;1 b=1,1", "1"); }, isRefusedWith("its shape is 1x1"));
  EXPECT_THAT([] { check("gemm float a=1;1 b=1,1 beta=1 c=0", "1"); }, isRefusedWith("its shape is 1x1"));
}

}  // namespace
}  // namespace gpuconform
