#include "src/inputs/matrix_market.h"

#include <array>
#include <cctype>
#include <cstdlib>
#include <sstream>

#include "src/inputs/source.h"
#include "support.h"

namespace gpuconform {
namespace {

const std::string kGeneral = "%%MatrixMarket matrix coordinate real general\n";

Loaded read(const std::string& text, Precision precision = Precision::kDouble) {
  std::istringstream file(text);
  return readMatrixMarket(file, precision);
}

TEST(MatrixMarket, KeepsColumnOrderAndDuplicates) {
  const Array matrix = read(kGeneral + "2 3 4\n1 3 1\n2 2 2\n1 1 3\n1 3 4\n").array;
  EXPECT_THAT(matrix.pattern()->indptr, ElementsAre(0, 3, 4));
  EXPECT_THAT(matrix.pattern()->indices, ElementsAre(2, 0, 2, 1));
  EXPECT_THAT(valuesOf(matrix), ElementsAre(1, 3, 4, 2));
}

TEST(MatrixMarket, MirrorsAllButTheDiagonalOfASymmetricPattern) {
  const Array matrix = read("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n").array;
  EXPECT_THAT(matrix.pattern()->indices, ElementsAre(0, 1, 0));
  EXPECT_THAT(valuesOf(matrix), ElementsAre(1, 1, 1));
}

TEST(MatrixMarket, NegatesTheMirrorOfASkewSymmetricEntry) {
  EXPECT_THAT(valuesOf(read("%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 7\n").array),
              ElementsAre(-7, 7));
}

TEST(MatrixMarket, ReadsArraysColumnByColumn) {
  const std::string banner = "%%MatrixMarket matrix array real ";
  EXPECT_THAT(valuesOf(read(banner + "general\n2 2\n1\n2\n3\n4\n").array), ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(valuesOf(read(banner + "symmetric\n2 2\n1\n2\n3\n").array), ElementsAre(1, 2, 2, 3));
  EXPECT_THAT(valuesOf(read(banner + "skew-symmetric\n2 2\n5\n").array), ElementsAre(0, -5, 5, 0));
}

TEST(MatrixMarket, RoundsDigitsOnceAndSaysSo) {
  // As a double this is 1 + 2^-24, a tie that would then round down.
  const Loaded loaded = read(kGeneral + "1 1 1\n1 1 1.00000005960464477539063\n", Precision::kFloat);
  EXPECT_EQ(loaded.array[0], 1 + 0x1p-23);
  EXPECT_TRUE(loaded.rounded);
  EXPECT_TRUE(read("%%MatrixMarket matrix array integer general\n1 1\n9007199254740993\n").rounded);
  EXPECT_FALSE(read(kGeneral + "1 2 2\n1 1 0.5\n1 2 nan\n", Precision::kFloat).rounded);
}

TEST(MatrixMarket, NamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"", "line 1: the banner is missing"},
      {"%%MatrixMarket matrix coordinate complex general\n", "line 1: it holds complex numbers"},
      {"%%MatrixMarket matrix array real general\r1 1\r5\r", "line 1: its lines end in CR alone"},
      {"%%MatrixMarket matrix array real symmetric\n1 2\n", "line 2: a symmetric matrix must be square"},
      {kGeneral + "2 2 1\n0 1 5\n", "line 3: an index is 0"},
      {kGeneral + "2 2 1\n% note\n1 3 5\n", "line 4: index 3 is past the size 2"},
      {kGeneral + "2 2 1\n1 1 1,5\n", "line 3: '1,5' is not a number"},
      {kGeneral + "2 2 1\n1 1 5 6\n", "line 3: it has 4 numbers where 3 belong"},
      {kGeneral + "2 2 1\n1 1 5\n2 2 6\n", "line 4: there are more entries"},
      {kGeneral + "2 2 2\n1 1 5.000000000\n", "line 3: the file ends after 1 of 2 entries"},
      {kGeneral + "2 2 2000000000\n1 1 5\n", "line 2: the size line promises 2,000,000,000 entries"},
      {kGeneral + "3000000000 2 0\n", "line 2: '3000000000' is not a whole number from 0 to 2^31 - 2"}};
  for (const auto& refusal : refusals) EXPECT_THAT([&] { read(refusal.first); }, isRefusedWith(refusal.second));
}

// With unsorted columns and duplicates.
Array randomMatrix(Dice& dice, Precision precision) {
  auto pattern = std::make_shared<CsrPattern>();
  pattern->rows = dice.below(8);
  pattern->columns = 1 + dice.below(8);
  for (Index row = 0; row < pattern->rows; ++row) {
    for (Index left = dice.below(5); left > 0; --left) {
      pattern->indices.push_back(static_cast<CsrIndex>(dice.below(pattern->columns)));
    }
    pattern->indptr.push_back(static_cast<CsrIndex>(pattern->entries()));
  }
  Array matrix(precision, pattern);
  for (Index i = 0; i < matrix.size(); ++i) matrix.set(i, dice.real());
  return matrix;
}

std::string asPeopleSaveIt(const std::string& text, Dice& dice) {
  std::string saved;
  for (const char letter : text) {
    if (letter == '\n') {
      saved += std::array{"\n", "\r\n", " \n\n  ", "\n% 1 1 1\n"}.at(dice.below(4));
    } else if (letter == ' ') {
      saved += std::array{" ", "\t", "   "}.at(dice.below(3));
    } else {
      saved += dice.below(2) == 0 ? letter : static_cast<char>(std::toupper(letter));
    }
  }
  return saved;
}

TEST(MatrixMarket, ReadsBackWhatItWroteInAnyCaseAndSpacing) {
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const Array matrix = randomMatrix(dice, kPrecisions[seed % 2]);
    std::ostringstream file;
    writeMatrixMarket(file, matrix);

    const Loaded loaded = read(asPeopleSaveIt(file.str(), dice), matrix.precision());
    ASSERT_EQ(loaded.array.shape(), matrix.shape()) << "seed " << seed;
    ASSERT_EQ(fingerprint(loaded.array), fingerprint(matrix)) << "seed " << seed;
    ASSERT_FALSE(loaded.rounded) << "seed " << seed;
  }
}

class PublicMatrices : public ::testing::Test {
 protected:
  void SetUp() override {
    if (folder_ == nullptr) GTEST_SKIP() << "GPUCONFORM_MATRICES names no folder of public Matrix Market files";
  }

  [[nodiscard]] Array load(const std::string& name) const {
    return loadSource(folder_ + ("/" + name) + ".mtx", Precision::kDouble).array;
  }

 private:
  const char* folder_ = std::getenv("GPUCONFORM_MATRICES");
};

TEST_F(PublicMatrices, HaveTheFiguresThatSciPyFinds) {
  struct Figures {
    const char* name;
    Indices shape;
    Index entries;
    double sumOfMagnitudes;
  };
  const std::vector<Figures> files = {{"LFAT5_hypersparse", {2000, 2000}, 46, 62908555.17},
                                      {"array_skew-symmetric", {3, 3}, 9, 198},
                                      {"coordinate_symmetric_row_general_dup", {3, 3}, 6, 120},
                                      {"empty", {3, 4}, 0, 0},
                                      {"full", {3, 3}, 9, 4.497},
                                      {"karate", {34, 34}, 156, 156},
                                      {"lp_afiro", {27, 51}, 102, 102.47},
                                      {"permissive_banner_one_percent_eye3", {3, 3}, 3, 3},
                                      {"skew_fp64", {6, 6}, 20, HUGE_VAL},
                                      {"west0067", {67, 67}, 294, 191.093515},
                                      {"west0479", {479, 479}, 1910, 1902029.14},
                                      {"windows_lineendings_nist_ex1_more_freeformat", {5, 5}, 8, 593.335}};
  for (const Figures& file : files) {
    const Array matrix = load(file.name);
    double sum = 0;
    for (const double value : valuesOf(matrix)) sum += std::abs(value);
    EXPECT_EQ(matrix.shape(), file.shape) << file.name;
    EXPECT_EQ(matrix.size(), file.entries) << file.name;
    EXPECT_FLOAT_EQ(sum, file.sumOfMagnitudes) << file.name;
  }
}

TEST_F(PublicMatrices, AreOneMatrixInAnyOrderOfEntries) {
  const Operand dense{"a", kLeftAxes, Layout::rowMajor({67, 67})};
  EXPECT_EQ(valuesOf(asOperand(load("west0067_jumbled"), dense)), valuesOf(asOperand(load("west0067"), dense)));
}

TEST_F(PublicMatrices, AreRefusedIfComplex) {
  EXPECT_THAT([&] { return load("complex"); }, isRefusedWith("complex.mtx: line 1: it holds complex numbers"));
}

}  // namespace
}  // namespace gpuconform
