#include "src/inputs/source.h"

#include "gpuconform/ops/case_text.h"
#include "src/inputs/read_case.h"
#include "support.h"

namespace gpuconform {
namespace {

const std::string kOneTenth = "%%MatrixMarket matrix array real general\n1 1\n0.1\n";

class Source : public ::testing::Test {
 protected:
  Case read(const std::string& text) { return readCase(text, notes); }
  Array firstOperand(const std::string& text) { return loadOperand(operandsOf(read(text))[0]); }

  std::vector<std::string> readFile(const std::string& content) {
    std::vector<std::string> texts;
    for (const Case& each : readCaseFile(TemporaryFile("my.cases", content).path(), notes)) {
      texts.push_back(caseText(each));
    }
    return texts;
  }

  std::vector<std::string> notes;
};
using CaseFile = Source;

TEST_F(Source, GivesTheSizes) {
  EXPECT_EQ(caseText(read("gemm float a=1,2,3;4,5,6 b=1;2;3")), "gemm float m=2 n=1 k=3 a=1,2,3;4,5,6 b=1;2;3");
}

TEST_F(Source, HoldsTheMatrixBeforeTransposition) {
  const Array a = firstOperand("gemm double trans=tn n=1 ld_pad=2 a=1,2,3;4,5,6");
  EXPECT_THAT(a.shape(), ElementsAre(3, 2));
  EXPECT_THAT(valuesOf(a), ElementsAre(1, 4, 2, 5, 3, 6));
}

TEST_F(Source, LosesItsZerosAsASparseOperand) {
  const Array a = firstOperand("spmv double a=0,7;8,0");
  EXPECT_THAT(a.pattern()->indices, ElementsAre(1, 0));
  EXPECT_THAT(valuesOf(a), ElementsAre(7, 8));
}

TEST_F(Source, AddsDuplicatesUpAsADenseOperand) {
  const TemporaryFile file("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 2 3\n1 2 4\n");
  EXPECT_THAT(valuesOf(firstOperand("gemm double n=1 a=" + file.path())), ElementsAre(0, 7));
}

TEST_F(Source, FillsTheOperandIfItIsOneLiteralValue) {
  EXPECT_THAT(valuesOf(firstOperand("modulus double x=0x1.8p1 y=1,2,3")), ElementsAre(3, 3, 3));
}

TEST_F(Source, DoesNotFillTheOperandIfItIsAFileOfOneValue) {
  const TemporaryFile file("a.mtx", kOneTenth);
  EXPECT_THAT([&] { read("gemm float m=2 n=2 k=2 a=" + file.path()); },
              isRefusedWith("a.mtx: its shape is 1x1, but the case makes a 2x2"));
}

TEST_F(Source, MayHaveAByteOrderMarkAndAnUpperCaseName) {
  const TemporaryFile file("A.MTX", "\xEF\xBB\xBF" + kOneTenth);
  EXPECT_THAT(valuesOf(firstOperand("spmv double a=" + file.path())), ElementsAre(0.1));
}

TEST_F(Source, IsNotedOnlyIfAFileIsRounded) {
  const TemporaryFile file("a.mtx", kOneTenth);
  read("spmv double a=" + file.path());
  read("spmv float a=0.1");
  EXPECT_THAT(notes, ElementsAre());
  read("spmv float a=" + file.path());
  EXPECT_THAT(notes, ElementsAre(HasSubstr("a.mtx: values are rounded to float")));
}

TEST_F(Source, NamesTheMistake) {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"gemm float a=1,2;3", "differ in length"},
      {"gemm float a=a.csv", "'a.csv' is no operand"},
      {"gemm float a=missing.npy", "missing.npy: cannot be read"},
      {"gemm float a=1,2", "n is missing"},
      {"gemm float a=1,2 b=1;2;3", "its shape is 3x1, but the case makes b 2x1"},
      {"gemm float m=9000000 n=9000000 k=1", "of host memory"}};
  for (const auto& refusal : refusals) EXPECT_THAT([&] { read(refusal.first); }, isRefusedWith(refusal.second));
}

TEST_F(CaseFile, ReadsTheSameHoweverItIsSaved) {
  for (const char* content : {"modulus float count=1 # one\nmodulus float count=2",
                              "\xEF\xBB\xBF# title\r\n\r\nMODULUS float count=1\r\n  modulus float count=2\r\n",
                              "modulus float count=1 # one\rmodulus float count=2\r"}) {
    EXPECT_THAT(readFile(content), ElementsAre("modulus float count=1", "modulus float count=2"));
  }
}

TEST_F(CaseFile, SeesNoCommentInAQuotedName) {
  const TemporaryFile file("run #1.mtx", kOneTenth);
  EXPECT_THAT(readFile("spmv double a=\"" + file.path() + "\" # mine"), ElementsAre(HasSubstr("run #1.mtx")));
}

TEST_F(CaseFile, NamesTheLineAndTheCause) {
  EXPECT_THAT([&] { readFile("# title\n\ngemm quarter\n"); }, isRefusedWith("my.cases:3: unknown precision"));
  EXPECT_THAT([&] { readFile("# title\n"); }, isRefusedWith("holds no case"));
  EXPECT_THAT([&] { readFile({"\xFF\xFEg\0e\0", 6}); }, isRefusedWith("UTF-16"));
}

}  // namespace
}  // namespace gpuconform
