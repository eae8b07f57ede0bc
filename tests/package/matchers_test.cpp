#include "gpuconform/fixtures/matchers.h"

#include <unistd.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <span>

#include "gpuconform/ops/input_error.h"
#include "src/engine/check.h"
#include "src/inputs/read_case.h"
#include "src/inputs/source.h"
#include "src/oracle/oracle.h"

namespace gpuconform {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Floats = std::vector<float>;
using Doubles = std::vector<double>;

const Tensor kA = rowMajor(Floats{1, 2, 3, 4}, {2, 2});
const Tensor kB = rowMajor(Floats{5, 6, 7, 8}, {2, 2});
// [1 0 2; 0 3 0], with its first row unsorted.
const Tensor kSparse = csr(2, 3, {0, 2, 3}, {2, 0, 1}, Doubles{2, 1, 3});

std::string explain(const ResultMatcher& matcher, const Tensor& result) {
  std::ostringstream text;
  matcher.MatchAndExplain(result, &text);
  return text.str();
}

auto isRefusedWith(const std::string& words) { return ::testing::ThrowsMessage<InputError>(HasSubstr(words)); }

TEST(IsProductOf, PassesTheProductAndFailsItsTranspose) {
  EXPECT_THAT((Floats{19, 22, 43, 50}), IsProductOf(kA, kB));
  EXPECT_THAT((Floats{19, 43, 22, 50}), Not(IsProductOf(kA, kB)));
}

TEST(IsProductOf, ReadsAPlainResultInTheOrderOfTheInputs) {
  const Floats a = {1, 3, 2, 4};
  const std::array<float, 4> c = {19, 43, 22, 50};
  EXPECT_THAT(c, IsProductOf(columnMajor(std::span(a), {2, 2}), kB));
  EXPECT_THAT(columnMajor(c, {2, 2}), IsProductOf(kA, kB));
}

TEST(IsProductOf, SkipsThePaddingOfAStridedResult) {
  EXPECT_THAT(strided(Floats{19, 43, NAN, 22, 50, NAN}, {2, 2}, {1, 3}), IsProductOf(kA, kB));
}

TEST(IsProductOf, TakesTransposesAndFactors) {
  EXPECT_THAT((Floats{26, 30, 38, 44}), IsProductOf(kA, kB).with("trans=tn"));
  EXPECT_THAT((Floats{37, 42, 83, 96}), IsProductOf(kA, kB).times(2).plus(-1, kA));
}

TEST(IsProductOf, TakesABatch) {
  const Tensor a = columnMajor(Floats{1, 2, 3, 4}, {2, 2, 1});
  const Tensor b = columnMajor(Floats{1, 10, 1, 100}, {2, 1, 2});
  EXPECT_THAT((Floats{1, 2, 10, 20, 3, 4, 300, 400}), IsProductOf(a, b));
}

TEST(IsProductOf, HoldsAResultToItsClassAndToATolerancesFile) {
  const Floats close = {19.001F, 22, 43, 50};
  const std::string file = ::testing::TempDir() + "matchers-" + std::to_string(getpid()) + ".yaml";
  std::ofstream(file) << "gemm: {float: {scaled: 1e6, worst_case: 1e6}}\n";
  EXPECT_THAT(close, Not(IsProductOf(kA, kB)));
  EXPECT_THAT(close, IsProductOf(kA, kB).withTolerances(file));
  std::filesystem::remove(file);

  const Tensor third = rowMajor(Floats{1.0F / 3}, {1, 1});
  const Floats ofElevenBits = {0x1.554p-2F * 0x1.554p-2F};
  EXPECT_THAT(ofElevenBits, Not(IsProductOf(third, third)));
  EXPECT_THAT(ofElevenBits, IsProductOf(third, third).inClass(Arithmetic::kTf32));
}

TEST(IsProductOf, TakesTheDeclarationOfFlushing) {
  const Tensor tiny = rowMajor(Floats{0x1p-140F}, {1, 1});
  const Tensor one = rowMajor(Floats{1}, {1, 1});
  EXPECT_THAT(Floats{0}, Not(IsProductOf(tiny, one)));
  EXPECT_THAT(Floats{0}, IsProductOf(tiny, one).flushingToZero());
}

template <class T>
std::vector<T> as(const Doubles& values) {
  return {values.begin(), values.end()};
}

TEST(IsProductOf, AllowsARoundingForEachOfTheDeclaredSplits) {
  const auto third = as<Half>(Doubles(256, 1.0 / 3));
  const auto ones = as<Half>(Doubles(256, 1));
  const auto isProduct =
      IsProductOf(rowMajor(third, {1, 256}), rowMajor(ones, {256, 1})).inClass(Arithmetic::kNarrowPartials);
  const auto sevenStepsOff = as<Half>({85.75});
  EXPECT_THAT(sevenStepsOff, Not(isProduct.withSplits(1)));
  EXPECT_THAT(sevenStepsOff, isProduct.withSplits(128));
}

TEST(IsProductOf, TakesItsTypesFromTheData) {
  const Tensor a = rowMajor(as<Half>({2048, 1}), {1, 2});
  const Tensor b = rowMajor(as<Half>({1, 3}), {2, 1});
  EXPECT_THAT(as<Half>({2052}), IsProductOf(a, b));
  EXPECT_THAT(as<Half>({2048}), Not(IsProductOf(a, b)));
  EXPECT_THAT(Floats{2051}, IsProductOf(a, b));
  EXPECT_THAT(Floats{2052}, Not(IsProductOf(a, b)));

  const Tensor whole = rowMajor(std::vector<std::int8_t>{-128}, {1, 1});
  EXPECT_THAT(std::vector<std::int32_t>{16384}, IsProductOf(whole, whole));
  EXPECT_THAT(std::vector<std::int32_t>{16383}, Not(IsProductOf(whole, whole)));
}

TEST(IsProductOf, TakesScalesABiasAndAnActivation) {
  const ResultMatcher matcher =
      IsProductOf(rowMajor(as<E4m3>({1, 2, 3, 4}), {2, 2}), rowMajor(as<E5m2>({1, 0, 0, 1}), {2, 2}))
          .withScales(Scale::kVector, Floats{1, 10}, Floats{1, 2})
          .withBias(BiasAxis::kN, as<Bfloat16>({-2, 1}))
          .with("activation=relu");
  EXPECT_THAT(as<Bfloat16>({0, 5, 28, 81}), matcher);
  EXPECT_THAT(as<Bfloat16>({-1, 5, 28, 81}), Not(matcher));
  EXPECT_THAT(as<Bfloat16>({0, 2, 31, 81}), Not(matcher));
}

TEST(IsProductOf, SaysWhatCheckSays) {
  std::vector<std::string> notes;
  const Case anyCase = readCase("gemm float a=1,2;3,4 b=5,6;7,8", notes);
  const Array wrong = loadSource("19,43;22,50", Precision::kFloat).array;
  const Verdict verdict = checkResult(anyCase, makeInputs(anyCase, 1), wrong, Tolerances(), {});
  EXPECT_THAT(explain(IsProductOf(kA, kB), Floats{19, 43, 22, 50}), ::testing::EndsWith("\n" + describe(verdict)));
}

TEST(IsSelfProductOf, TakesEitherSideAndOneTriangle) {
  EXPECT_THAT((Floats{5, 11, 11, 25}), IsSelfProductOf(kA));
  EXPECT_THAT((Floats{10, 14, 14, 20}), IsSelfProductOf(kA).with("trans=t"));
  EXPECT_THAT((Floats{5, 11, 0, 25}), Not(IsSelfProductOf(kA)));
  EXPECT_THAT((Floats{6, 13, 0, 29}), IsSelfProductOf(kA).with("fill=upper").plus(1, kA));
}

TEST(IsSpmvOf, TakesPlainVectors) {
  EXPECT_THAT((Doubles{201, 30}), IsSpmvOf(kSparse, Doubles{1, 10, 100}));
  EXPECT_THAT((Doubles{102, 30}), Not(IsSpmvOf(kSparse, Doubles{1, 10, 100})));
  EXPECT_THAT((Doubles{1, 30, 2}), IsSpmvOf(kSparse, Doubles{1, 10}).with("trans=t"));
}

TEST(IsSpmmOf, FollowsTheOrderOfTheDenseSide) {
  const Doubles b = {1, 2, 3, 4, 5, 6};
  EXPECT_THAT((Doubles{11, 14, 9, 12}), IsSpmmOf(kSparse, rowMajor(b, {3, 2})));
  EXPECT_THAT((Doubles{7, 6, 16, 15}), IsSpmmOf(kSparse, columnMajor(b, {3, 2})));
  EXPECT_THAT((Doubles{7, 6, 16, 15}), Not(IsSpmmOf(kSparse, rowMajor(b, {3, 2}))));
}

TEST(IsSpgemmOf, FailsAWrongValueAndInvalidCsr) {
  const ResultMatcher matcher = IsSpgemmOf(kSparse, csr(3, 1, {0, 1, 1, 2}, {0, 0}, Doubles{5, 7}));
  EXPECT_THAT(csr(2, 1, {0, 1, 1}, {0}, Doubles{19}), matcher);
  EXPECT_THAT(csr(2, 1, {0, 1, 1}, {0}, Doubles{18}), Not(matcher));
  EXPECT_THAT(explain(matcher, csr(2, 1, {0, 1, 1}, {4}, Doubles{19})), HasSubstr("CSR"));
  EXPECT_THAT(explain(matcher, csr(2, 1, {0, 9, 1}, {0}, Doubles{19})), HasSubstr("CSR"));
}

TEST(IsFilterGradientOf, TakesTheFilterSizeFromTheResultOrTheSettings) {
  const ResultMatcher matcher =
      IsFilterGradientOf(rowMajor(Floats{1, 2, 3}, {1, 1, 1, 3}), rowMajor(Floats{1, 10}, {1, 1, 1, 2}));
  EXPECT_THAT(rowMajor(Floats{21, 32}, {1, 1, 1, 2}), matcher);
  EXPECT_THAT((Floats{32, 21}), Not(matcher.with("r=1 s=2")));
  EXPECT_THAT((Floats{32, 21}), matcher.with("r=1 s=2 flip=true"));
}

TEST(IsModulusOf, FollowsTheRuleAndTakesAScalar) {
  EXPECT_THAT((Floats{1, 2}), IsModulusOf(Floats{7, -7}, Floats{3}));
  EXPECT_THAT((Floats{1, -1}), Not(IsModulusOf(Floats{7, -7}, Floats{3})));
  EXPECT_THAT((Floats{1, -1}), IsModulusOf(Floats{7, -7}, Floats{3}).with("rule=trunc"));
}

TEST(IsIntQuotientOf, RoundsDown) {
  EXPECT_THAT((Doubles{3, -4}), IsIntQuotientOf(Doubles{7}, Doubles{2, -2}));
  EXPECT_THAT((Doubles{3, -3}), Not(IsIntQuotientOf(Doubles{7}, Doubles{2, -2})));
}

TEST(IsConvolutionOf, HasAGradientWithRespectToItsImages) {
  const Tensor filter = rowMajor(Floats{10, 1}, {1, 1, 1, 2});
  EXPECT_THAT((Floats{12, 23}), IsConvolutionOf(rowMajor(Floats{1, 2, 3}, {1, 1, 1, 3}), filter));
  EXPECT_THAT((Floats{21, 32}), Not(IsConvolutionOf(rowMajor(Floats{1, 2, 3}, {1, 1, 1, 3}), filter)));
  EXPECT_THAT(rowMajor(Floats{10, 21, 2}, {1, 1, 1, 3}),
              IsImageGradientOf(rowMajor(Floats{1, 2}, {1, 1, 1, 2}), filter));
}

TEST(RowMatchers, JudgeEachRowOp) {
  const Tensor x = rowMajor(Floats{1, 7, 3, 3}, {2, 2});
  EXPECT_THAT((Floats{8, 6}), IsReductionOf(x));
  EXPECT_THAT((std::vector<std::int32_t>{1, 0}), IsReductionOf(x).with("fn=argmax"));
  EXPECT_THAT((Floats{1, 7, 4, 10}), IsPrefixSumOf(x).with("axis=0"));
  EXPECT_THAT((Floats{0.5, 0.5}), IsSoftmaxOf(Floats{9, 9}));
  EXPECT_THAT((Floats{0.5, 0.501}), Not(IsSoftmaxOf(Floats{9, 9})));
  EXPECT_THAT((Floats{-2, 8, 1, 2}), IsLayerNormOf(x, Floats{5, 10}, Floats{1, 2}).with("eps=16"));
  EXPECT_THAT((Floats{1, 14}), IsRmsNormOf(Floats{1, 7}, Floats{6, 12}).with("eps=11"));
  EXPECT_THAT((Floats{2, 5}), IsAttentionOf(Floats{0, 0}, x, x));
  EXPECT_THAT((Floats{3, 3}), IsAttentionOf(Floats{0, 0}, x, x).withMask(Floats{-1000, 0}));
  EXPECT_THAT((Floats{2, 3}), IsFunctionOf("sqrt", Floats{4, 9}));
}

TEST(ResultMatcher, RefusesWhatItCannotJudge) {
  const Floats c = {19, 22, 43, 50};
  EXPECT_THAT([&] { explain(IsProductOf(kA, kB), Floats{19}); }, isRefusedWith("the result: its shape is 1"));
  EXPECT_THAT([&] { explain(IsProductOf(kA, kB), Doubles(4)); }, isRefusedWith("the result: it is double"));
  EXPECT_THAT([&] { explain(IsProductOf(kA, rowMajor(c, {4, 1})), c); }, isRefusedWith("b: its shape is 4x1"));
  EXPECT_THAT([&] { explain(IsProductOf(kA, kB).with("tran=nt"), c); }, isRefusedWith("trans"));
  EXPECT_THAT([&] { explain(IsProductOf(kA, kB).with("beta=1"), c); }, isRefusedWith("use plus(beta, old)"));
  EXPECT_THAT([&] { explain(IsProductOf(kA, kB).with("a=a.npy"), c); }, isRefusedWith("operands are arguments"));
  EXPECT_THAT([&] { explain(IsSpmvOf(csr(1, 1, {0, 1}, {1}, Floats{1}), Floats{1}), Floats{1}); },
              isRefusedWith("a: a column index"));
}

TEST(Tensor, RefusesSizesThatDisagree) {
  EXPECT_THAT([] { rowMajor(Floats(5), {2, 2}); }, isRefusedWith("2x2 does not hold 5 values"));
  EXPECT_THAT([] { rowMajor(Floats(4), {-2, -2}); }, isRefusedWith("negative"));
  EXPECT_THAT([] { strided(Floats(4), {2, 2}, {1, 3}); }, isRefusedWith("reach over 5 values"));
  EXPECT_THAT([] { csr(2, 2, {0, 1}, {0}, Floats(1)); }, isRefusedWith("indptr has 2 elements"));
  EXPECT_THAT([] { csr(1, 2, {0, 1}, {0}, Floats(2)); }, isRefusedWith("1 indices for 2 values"));
}

}  // namespace
}  // namespace gpuconform
