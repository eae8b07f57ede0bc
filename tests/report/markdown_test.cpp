#include "src/report/markdown.h"

#include <gtest/gtest.h>

namespace gpuconform {
namespace {

TEST(Markdown, LeavesOrdinaryTextReadable) {
  EXPECT_EQ(markdownText("cudnn_algo1: error 2.1e-04 (of 9.14)"), "cudnn_algo1: error 2.1e-04 (of 9.14)");
}

TEST(Markdown, EscapesMarkup) {
  EXPECT_EQ(markdownText("<b>*a* _b_ [c](d) `e` a|b &lt;"), R"(\<b\>\*a\* \_b\_ \[c\](d) \`e\` a&#124;b \&lt;)");
  EXPECT_EQ(markdownText("- a"), R"(\- a)");
  EXPECT_EQ(markdownText("12. a"), R"(12\. a)");
  EXPECT_EQ(markdownText("https://a www.a"), R"(https\://a www\.a)");
}

TEST(Markdown, KeepsTextOnOneLineWithoutControlCharacters) {
  EXPECT_EQ(markdownText("a\n# b\x1b"), R"(a \# b?)");
  EXPECT_EQ(markdownCode("a\nb"), "`a b`");
}

TEST(Markdown, FencesCodeWithMoreBackticksThanItHolds) { EXPECT_EQ(markdownCode("``a`"), "``` ``a` ```"); }

TEST(Markdown, KeepsABarInItsCell) {
  EXPECT_EQ(markdownTable({{"head"}, {markdownCode("a|b")}}), "| head |\n| --- |\n| `a\\|b` |\n");
}

}  // namespace
}  // namespace gpuconform
