// Narrow types and the features of GEMM in case text, literals and files.

#include <sstream>

#include "gpuconform/ops/case_text.h"
#include "src/inputs/npy.h"
#include "src/inputs/read_case.h"
#include "src/inputs/source.h"
#include "support.h"

namespace gpuconform {
namespace {

std::string normalised(const std::string& text) {
  std::vector<std::string> notes;
  return caseText(readCase(text, notes));
}

std::string npyOf(Precision type, const std::string& literal) {
  std::ostringstream file;
  writeNpy(file, loadSource(literal, type).array);
  return file.str();
}

TEST(Types, LeaveTheirDefaultsOutOfTheText) {
  EXPECT_EQ(normalised("gemm HALF m=1 n=2 k=3 out=half b_type=half layout=col"), "gemm half m=1 n=2 k=3");
  EXPECT_EQ(normalised("gemm e4m3 m=1 n=2 k=3 out=bfloat16"), "gemm e4m3 m=1 n=2 k=3");
  EXPECT_EQ(normalised("gemm int8 m=1 n=2 k=3 out=int32"), "gemm int8 m=1 n=2 k=3");
  EXPECT_EQ(normalised("spmv float m=1 k=3 out=float"), "spmv float m=1 k=3");
}

TEST(Types, ThatMakeNoSenseAreRefusedWithTheNearestThatDo) {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"spmv e4m3 m=2 k=2", "use spmv half"},
      {"modulus int8 count=2", "use modulus half"},
      {"gemm int32 m=2 n=2 k=2", "use int8"},
      {"gemm float m=2 n=2 k=2 out=half", "use out=float, or half inputs"},
      {"gemm half m=2 n=2 k=2 out=e4m3", "use out=half or float"},
      {"gemm int8 m=2 n=2 k=2 out=float", "use out=int32"},
      {"gemm half m=2 n=2 k=2 b_type=bfloat16", "use b_type=half"},
      {"gemm int8 m=2 n=2 k=2 scale=tensor", "use scale=none"},
      {"gemm int8 m=2 n=2 k=2 activation=gelu", "use activation=relu"},
      {"gemm int8 m=2 n=2 k=2 alpha=0.5", "int32 here"},
      {"gemm int8 m=2 n=2 k=2 data=nonfinite", "use data=signed"},
      {"gemm e4m3 m=2 n=2 k=2 data=int8", "use data=integers"},
      {"gemm half m=2 n=2 k=2 out=float data=ties", "use data=rounding_sum"},
      {"gemm half m=2 n=2 k=2 bias=1,2", "bias_axis"},
      {"gemm e4m3 m=2 n=2 k=2 a_scale=2", "scale="},
      {"gemm half m=2 n=3 k=2 bias_axis=n bias=1,2", "its shape is 1x2"},
      {"gemm FP16 m=2 n=2 k=2", "write half"},
      {"gemm e4m3 a=1000 b=1", "beyond e4m3, which ends at 448"},
      {"gemm int8 a=1.5 b=1", "write whole numbers"},
      {"gemm int8 a=128 b=1", "in its range"}};
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { normalised(refusal.first); }, isRefusedWith(refusal.second)) << refusal.first;
  }
}

TEST(Types, RoundALiteralOnce) {
  // As a float, this is the tie between 1 and the next half.
  EXPECT_EQ(loadSource("1.0004882813", Precision::kHalf).array[0], 1 + 0x1p-10);
  EXPECT_EQ(loadSource("1.00048828125", Precision::kHalf).array[0], 1);
  EXPECT_EQ(loadSource("0.1", Precision::kE4m3).array[0], 0.1015625);
}

TEST(Types, AreSavedAsNumpyCanOpenThemAndReadBackWhole) {
  using enum Precision;
  const std::vector<std::pair<Precision, std::string>> codes = {{kHalf, "f2"}, {kBfloat16, "f4"}, {kE4m3, "f4"},
                                                                {kE5m2, "f4"}, {kInt8, "i1"},     {kInt32, "i4"}};
  for (const auto& [type, code] : codes) {
    const std::string bytes = npyOf(type, "-128,0,7");
    EXPECT_THAT(bytes, HasSubstr(code + "'")) << nameOf(type);
    const Array array = loadSource(TemporaryFile("a.npy", bytes).path(), type).array;
    EXPECT_EQ(array.precision(), type);
    EXPECT_THAT(valuesOf(array), ElementsAre(-128, 0, 7)) << nameOf(type);
  }
}

TEST(Types, TakeMatrixMarketDigitsThatWereWrittenForAFloat) {
  const std::string header = "%%MatrixMarket matrix array real general\n1 1\n";
  EXPECT_EQ(loadSource(TemporaryFile("a.mtx", header + "1.0009766").path(), Precision::kHalf).array[0], 1 + 0x1p-10);
  EXPECT_THROW(loadSource(TemporaryFile("a.mtx", header + "1.001").path(), Precision::kHalf), InputError);
}

TEST(Types, RefuseAFileWhoseValuesTheyWouldHaveToRound) {
  const TemporaryFile file("a.npy", npyOf(Precision::kFloat, "1,0.1"));
  for (const Precision type : {Precision::kHalf, Precision::kBfloat16, Precision::kE5m2, Precision::kInt8}) {
    EXPECT_THAT([&] { loadSource(file.path(), type); }, isRefusedWith("round the array to")) << nameOf(type);
  }
}

}  // namespace
}  // namespace gpuconform
