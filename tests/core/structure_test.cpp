#include <functional>

#include "support.h"

namespace gpuconform {
namespace {

std::string causeOf(const Judgement& judgement) { return judgement.cause.value_or(Cause{}).id; }

// The product is [[8, 0, 10], [0, 18, 0]].
Judgement judgeCsr(std::vector<CsrIndex> indptr, std::vector<CsrIndex> indices, const std::vector<double>& values) {
  Attempt attempt("spgemm float a=2,0;0,3 b=4,0,5;0,6,0");
  attempt.output = {Precision::kFloat,
                    std::make_shared<CsrPattern>(CsrPattern{2, 3, std::move(indptr), std::move(indices)})};
  for (Index i = 0; i < std::ssize(values); ++i) attempt.output.set(i, values[i]);
  return attempt.judgement();
}

TEST(SparseResult, MayHaveAnyColumnOrderAndStoredZeros) {
  EXPECT_EQ(judgeCsr({0, 3, 5}, {2, 1, 0, 1, 0}, {10, 0, 8, 18, 0}).status, Status::kPass);
}

TEST(SparseResult, FailsWithAnEntryTooFewOrTooMany) {
  EXPECT_EQ(judgeCsr({0, 1, 2}, {0, 1}, {8, 18}).status, Status::kFail);
  EXPECT_EQ(judgeCsr({0, 0, 0}, {}, {}).status, Status::kFail);
  EXPECT_EQ(judgeCsr({0, 2, 4}, {0, 2, 0, 1}, {8, 10, 8, 18}).reason, "[1, 0] is 8, but the product has no term there");
}

TEST(SparseResult, MustBeValidCsr) {
  const std::vector<std::tuple<std::vector<CsrIndex>, std::vector<CsrIndex>, std::string>> malformed = {
      {{1, 2, 3}, {0, 2, 1}, "indptr must rise"},     {{0, 4, 3}, {0, 2, 1}, "indptr must rise"},
      {{0, 2, 2}, {0, 2, 1}, "indptr must rise"},     {{0, 2, 3}, {0, 3, 1}, "row 0 has column 3"},
      {{0, 2, 3}, {0, 2, -1}, "row 1 has column -1"}, {{0, 2, 3}, {2, 2, 1}, "row 0 has column 2 twice"}};
  for (const auto& [indptr, indices, words] : malformed) {
    const Judgement judgement = judgeCsr(indptr, indices, {8, 10, 18});
    EXPECT_EQ(judgement.status, Status::kFail) << words;
    EXPECT_EQ(causeOf(judgement), "invalid_csr") << words;
    EXPECT_THAT(judgement.reason, HasSubstr(words));
  }
}

TEST(DenseResult, MustLeaveEveryGapAlone) {
  const std::string text = "gemm float m=2 n=2 k=2 offset=1 ld_pad=1 batch=2 batch_gap=1";
  EXPECT_EQ(Attempt(text).status(), Status::kPass);
  for (const Index gap : {0, 3, 6, 7, 10}) {
    const Attempt attempt(text);
    EXPECT_EQ(attempt.statusWith(gap, kNan), Status::kFail) << gap;
    EXPECT_EQ(causeOf(attempt.judgement()), "stray_write") << gap;
  }
}

TEST(SymmetricResult, MustLeaveTheOtherTriangleAlone) {
  const Attempt upper("syrk float a=1;2 fill=upper");
  const Attempt lower("syrk double a=1;2 fill=lower beta=1");
  EXPECT_EQ(upper.status(), Status::kPass);
  EXPECT_EQ(lower.status(), Status::kPass);
  EXPECT_EQ(upper.statusWith(1, 2), Status::kFail);
  EXPECT_EQ(lower.statusWith(2, 0), Status::kFail);
  EXPECT_EQ(upper.judgement().reason, "fill=upper must leave [1, 0] alone, but it was written");
}

TEST(SymmetricResult, MustBeSymmetricToTheLastBit) {
  const Attempt attempt("syrk float n=2 k=100");
  EXPECT_EQ(attempt.statusWith(1, attempt.output[1] + ulpOf(Precision::kFloat, attempt.output[1])), Status::kFail);
  EXPECT_THAT(attempt.judgement().reason, HasSubstr("not symmetric"));
}

std::string where(const std::string& text, const std::function<bool(const Indices&)>& isWrong) {
  const Attempt attempt(text);
  for (Index i = 0; i < attempt.output.size(); ++i) {
    if (isWrong(attempt.output.coordinatesOf(i))) attempt.output.set(i, 1e6);
  }
  const auto lines = detailsOf(attempt.reference, attempt.judgement());
  return lines.empty() ? "" : lines.back();
}

TEST(Where, NamesRowsAndColumns) {
  const std::string text = "gemm float m=40 n=50 k=2";
  EXPECT_EQ(where(text, [](const Indices& at) { return at[0] == 39; }), "50 of 2,000 elements differ, in the last row");
  EXPECT_EQ(where(text, [](const Indices& at) { return at[1] == 0; }),
            "40 of 2,000 elements differ, in the first column");
  EXPECT_EQ(where(text, [](const Indices& at) { return at[1] >= 48; }),
            "80 of 2,000 elements differ, in all columns from 48");
  EXPECT_EQ(where(text, [](const Indices& at) { return at[0] == 7 && at[1] / 8 == 1; }),
            "8 of 2,000 elements differ, in row 7 and columns 8 to 15");
}

TEST(Where, NamesBatches) {
  const std::string text = "gemm float m=2 n=2 k=2 batch=4";
  EXPECT_EQ(where(text, [](const Indices& at) { return at[0] > 0; }),
            "12 of 16 elements differ, in every batch but the first");
  EXPECT_EQ(where(text, [](const Indices& at) { return at[0] > 1; }), "8 of 16 elements differ, in all batches from 2");
}

TEST(Where, SeesNoPatternInScatteredElements) {
  const std::string text = "gemm float m=40 n=50 k=2";
  EXPECT_EQ(where(text, [](const Indices& at) { return at == Indices{5, 9} || at == Indices{30, 31}; }),
            "2 of 2,000 elements differ, spread over the output");
  EXPECT_EQ(where(text, [](const Indices&) { return true; }), "2,000 of 2,000 elements differ");
}

TEST(Where, TellsUnwrittenElementsFromWrongOnes) {
  const Attempt attempt("gemm float m=2 n=2 k=2");
  attempt.output.poison();
  EXPECT_THAT(detailsOf(attempt.reference, attempt.judgement()),
              ElementsAre(HasSubstr("actual never written"), "4 of 4 elements were never written"));
  attempt.output.set(0, 1e6);
  EXPECT_EQ(detailsOf(attempt.reference, attempt.judgement()).back(), "4 of 4 elements differ (3 never written)");
}

TEST(Details, ShowTheWorstElementWithItsExactValue) {
  const Attempt attempt("gemm float a=1;2 b=3,4");
  attempt.output.set(2, 4.5);
  EXPECT_THAT(detailsOf(attempt.reference, attempt.judgement()),
              ElementsAre("at [0, 1]: expected 4 (Eigen, float), actual 4.5, exact 4", "one element of 4 differs"));
}

TEST(Details, ShowTheOperandsOfADivision) {
  const Attempt attempt("modulus double x=5,-1 y=2,2");
  attempt.output.set(1, -1);
  EXPECT_EQ(detailsOf(attempt.reference, attempt.judgement()).at(0),
            "at [1]: expected 1 (Eigen, double), actual -1, for x = -1, y = 2");
}

}  // namespace
}  // namespace gpuconform
