#include <gmock/gmock.h>

#include "gpuconform/ops/input_error.h"
#include "src/worker/variant_shelf.h"

namespace gpuconform {
namespace variants_test {

using Runnable = Subjects::Runnable;
using Texts = std::vector<std::string>;

// Lists `listed`, and draws from the variant `base` with the option `tile`. A remark tells which of the two was found.
Subjects::Entry subjectWith(const Texts& listed, const std::string& base, const Texts& tiles) {
  const auto list = [=](const Case&) {
    std::vector<Runnable> all;
    for (const std::string& name : listed) all.push_back({name, {}, {}, "listed"});
    return all;
  };
  const auto tuner = [=](Options& options) {
    options.variant(1, [&](std::size_t) { return base; });
    const std::size_t tile = options.choose("tile", tiles.size(), [&](std::size_t place) { return tiles[place]; });
    return std::optional(Runnable{"", {}, {}, tiles[tile]});
  };
  return {
      "mine", Gemm::kName, Precision::kFloat, {}, true, list, [=](const Case&) { return Subjects::AnyTuner(tuner); }};
}

TEST(VariantName, KeepsNamesOfCppAndTuplesWhole) {
  EXPECT_EQ(VariantName::parse("ns::Gemm<Tile=64>"), VariantName{"ns::Gemm<Tile=64>"});
  EXPECT_EQ(VariantName::parse("ns::Gemm<128, 64>:cluster=(2, 1,1),layout=ns::Row"),
            (VariantName{"ns::Gemm<128, 64>", {{"cluster", "(2, 1,1)"}, {"layout", "ns::Row"}}}));
  for (const char* name : {"BLOCK_M: 64, num_warps: 4", "tiled:", "tiled:=2", "tiled:a=b=c"})
    EXPECT_EQ(VariantName::parse(name), VariantName{name});
}

TEST(VariantName, DropsSpacesAroundOptionsAndValues) {
  EXPECT_EQ(VariantName::parse("tiled: BLOCK_M = 64, num_warps=4 ").text(), "tiled:BLOCK_M=64,num_warps=4");
}

// A new shelf is what a worker has after a restart, and in a rerun.
TEST(VariantShelf, FindsEveryDrawnVariantAgainByItsName) {
  const Subjects::Entry subject = subjectWith({}, "cutlass::Gemm<128, 64>", {"(32,32)", "<128, 64>", "64x64"});
  const auto drawn = VariantShelf(subject, Gemm{}).drawn(1);
  ASSERT_EQ(drawn.size(), 3);
  for (const Runnable& each : drawn) EXPECT_EQ(VariantShelf(subject, Gemm{}).named(each.name).remark, each.remark);
}

TEST(VariantShelf, RefusesToDrawANameThatItCouldNotFindAgain) {
  for (const auto& [base, tile] : {std::pair("sm:90", "64"), {"tiled", "<M=1,N=2>"}, {"tiled", "64 "}}) {
    const Subjects::Entry subject = subjectWith({}, base, {tile});
    EXPECT_THROW(VariantShelf(subject, Gemm{}).drawn(1), InputError) << base << " " << tile;
  }
}

TEST(VariantShelf, RefusesAListedNameThatOnlyTheTunerWouldBeAskedFor) {
  Subjects::Entry subject = subjectWith({"tiled:BLOCK_M=64"}, "tiled", {"8"});
  EXPECT_THROW(VariantShelf(subject, Gemm{}).listed(), InputError);
  subject.tune = {};
  EXPECT_EQ(VariantShelf(subject, Gemm{}).named("tiled:BLOCK_M=64").remark, "listed");
}

TEST(VariantShelf, MakesNoListForANameWithOptions) {
  Subjects::Entry subject = subjectWith({}, "tiled", {"8"});
  subject.list = [](const Case&) -> std::vector<Runnable> { throw std::logic_error("planning crashes"); };
  EXPECT_EQ(VariantShelf(subject, Gemm{}).named("tiled:tile=8").remark, "8");
  EXPECT_THROW(VariantShelf(subject, Gemm{}).named("tiled:tile=9"), Unsupported);
}

TEST(Options, RefuseToAnswerOneQuestionTwice) {
  Options options(1);
  options.number("tile", {16, 32});
  EXPECT_THROW(options.number("tile", {16, 32}), InputError);
}

}  // namespace variants_test
}  // namespace gpuconform
