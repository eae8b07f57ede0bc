#include "gpuconform/ops/case_text.h"

#include "src/support/text.h"
#include "support.h"

namespace gpuconform {
namespace {

std::string canonical(std::string_view text) { return caseText(parseCase(text)); }

TEST(CaseText, TakesKeysInAnyOrderAndLetterCase) {
  EXPECT_EQ(canonical(" GEMM Float\tTrans=NT K=3 n=2 m=1\r\n"), "gemm float m=1 n=2 k=3 trans=nt");
}

TEST(CaseText, LeavesDefaultsOut) {
  EXPECT_EQ(canonical("gemm double m=1 alpha=1.0 beta=0 trans=nn data=signed"), "gemm double m=1");
  EXPECT_EQ(canonical("conv_backward_filter float stride=1,1 pad=2,2"), "conv_backward_filter float pad=2");
}

TEST(CaseText, KeepsTheSpacesAndLetterCaseOfAFileName) {
  EXPECT_EQ(canonical(R"(gemm float A="My Data/A.npy")"), R"(gemm float a="My Data/A.npy")");
}

TEST(CaseText, NamesTheMistake) {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"", "the case is empty"},
      {"gem float", "did you mean 'gemm'?"},
      {"gemm m=1", "the precision is missing"},
      {"gemm float alpah=2", "did you mean 'alpha'?"},
      {"gemm float m = 1", "write key=value, without spaces"},
      {"gemm\u00A0float", "no-break space"},
      {"gemm float m=1 M=2", "m is given twice"},
      {"gemm float m=-1", "m is '-1'; write a whole number"},
      {"gemm float m=99999999999999999999", "write a whole number"},
      {"gemm float alpha=0,5", "alpha is '0,5'; write a finite number"},
      {"gemm float a=\"a.npy", "a double quote is not closed"}};
  for (const auto& refusal : refusals) EXPECT_THAT([&] { parseCase(refusal.first); }, isRefusedWith(refusal.second));
}

TEST(CaseLabel, SpellsPointsAndSignsAsLetters) {
  EXPECT_EQ(caseLabel(parseCase("gemm float m=64 trans=nt alpha=-0.5")), "m64_nt_alpham0p5");
}

TEST(CaseLabel, TellsFilesOfOneNameApart) {
  EXPECT_NE(caseLabel(parseCase("gemm float a=old/a.npy")), caseLabel(parseCase("gemm float a=new/a.npy")));
}

Case randomCase(Dice& dice) {
  Case anyCase = defaultCase(opNames().at(dice.below(std::ssize(opNames()))));
  for (const Field& field : fieldsOf(anyCase)) {
    if (dice.below(2) == 0) continue;
    std::visit(Overloaded{[&](Index* size) { *size = dice.below(Index{1} << dice.below(56)); },
                          [&](double* real) { *real = dice.real(); }, [](bool* flag) { *flag = true; },
                          [&](Indices* list) { *list = {dice.below(3), 3 + dice.below(3)}; },
                          [&](std::string* source) { *source = std::string("a") + " #=\n'/"[dice.below(6)] + "b.npy"; },
                          [&](const Choice& choice) { *choice.value = dice.below(std::ssize(choice.names())); }},
               field.member);
  }
  return anyCase;
}

std::vector<std::string> settingsOf(Case anyCase) {
  std::vector<std::string> settings = {std::string(opNameOf(anyCase))};
  for (const Field& field : fieldsOf(anyCase)) settings.push_back(field.text());
  return settings;
}

TEST(CaseText, ReadsBackEverySettingOfAnyCase) {
  for (int seed = 0; seed < 1000; ++seed) {
    Dice dice(seed);
    const Case anyCase = randomCase(dice);
    ASSERT_EQ(settingsOf(parseCase(caseText(anyCase))), settingsOf(anyCase)) << caseText(anyCase);
  }
}

TEST(CaseLabel, IsAnIdentifierForAnyCase) {
  for (int seed = 0; seed < 1000; ++seed) {
    Dice dice(seed);
    const std::string label = caseLabel(randomCase(dice));
    ASSERT_EQ(asIdentifier(label), label);
  }
}

}  // namespace
}  // namespace gpuconform
