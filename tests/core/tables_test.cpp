#include <algorithm>

#include "src/ops/arithmetic_class.h"
#include "src/ops/family_facts.h"
#include "src/ops/triangle.h"
#include "support.h"

namespace gpuconform {
namespace {

TEST(Types, EncodeTheirExtremesAndPoisonWithANan) {
  for (const Precision precision : kPrecisions) {
    const Format& format = formatOf(precision);
    const Array values(precision, Layout::rowMajor({4}));
    values.poison();
    values.set(0, format.largest);
    values.set(1, -format.smallestSubnormal);
    values.set(2, 1 + format.roundoff);
    EXPECT_THAT(valuesOf(values), ElementsAre(format.largest, -format.smallestSubnormal, 1, ::testing::IsNan()))
        << format.name;
    EXPECT_EQ(values.countPoison(0, 4), 1) << format.name;
  }
}

TEST(Tables, HaveEachRowUnderItsOwnName) {
  for (const std::string_view name : namesOf(Precision{})) {
    const auto precision = parseName<Precision>(name, "");
    EXPECT_EQ(formatOf(precision).precision, precision);
  }
  for (const std::string_view name : namesOf(Arithmetic{})) {
    const auto arithmetic = parseName<Arithmetic>(name, "");
    EXPECT_EQ(classOf(arithmetic).arithmetic, arithmetic);
  }
  for (const std::string_view name : namesOf(Family{})) {
    const auto family = parseName<Family>(name, "");
    EXPECT_EQ(factsOf(family).family, family);
  }
}

TEST(Operands, HaveATypeAndARole) {
  const auto describe = [](const std::string& text) {
    std::vector<std::string> words;
    for (const Operand& operand : operandsOf(caseOf(text))) {
      words.push_back(std::string(nameOf(operand.precision)) + " " + std::string(nameOf(operand.role)));
    }
    return words;
  };
  EXPECT_THAT(describe("syrk double n=2 k=2"), ElementsAre("double input", "double output"));
  EXPECT_THAT(describe("spmv float m=2 k=2 beta=1"), ElementsAre("float input", "float input", "float both"));
  EXPECT_THAT(describe("modulus double count=2"), ElementsAre("double input", "double input", "double output"));
}

TEST(Operands, AreFoundByRoleAndAxesInAnyOrder) {
  Operands operands = operandsOf(caseOf("gemm float m=2 n=2 k=2"));
  std::ranges::rotate(operands, operands.end() - 1);
  operands.push_back({"bias", {{"row"}}, Layout::rowMajor({2})});
  EXPECT_EQ(outputOf(operands).name, "c");
  EXPECT_THAT(factorIndicesOf(operands), ElementsAre(1, 2));
}

TEST(Triangle, IsFoundInEitherOrderOfStorage) {
  for (const Layout& layout : {Layout::rowMajor({5, 5}), Layout::packed({5, 5}, {1, 0})}) {
    for (const Fill fill : {Fill::kUpper, Fill::kLower}) {
      Index visited = 0;
      forEachFillPart(fill, layout, 2, 24, [&](Index begin, Index end, bool isInside) {
        for (Index i = begin; i < end; ++i, ++visited) {
          EXPECT_EQ(isInside, isFilled(fill, layout.coordinatesOf(i)[0], layout.coordinatesOf(i)[1])) << i;
        }
      });
      EXPECT_EQ(visited, 22);
    }
  }
}

}  // namespace

}  // namespace gpuconform
