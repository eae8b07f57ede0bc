#include "support.h"

namespace gpuconform {
namespace {

using Shards = InEmptyFolder;

RunHeader shard(int index, int count = 2) {
  RunHeader header;
  header.shard = index;
  header.shards = count;
  header.devices = {{{"name", "H100"}, {"uuid", "a"}}};
  header.libraries = {{"cudnn", "9.14.0", "/opt/a/libcudnn.so"}};
  return header;
}

TEST_F(Shards, MergeInOrderFromFoldersOrOneFolderOrOneFile) {
  const std::string joined = record("all/b", shard(0), {pass(1)}) + record("all/a", shard(1), {pass(2)});

  for (const RecordedRun& run : {readRun({"all/a", "all/b"}), readRun({"all"}), readText(joined)}) {
    EXPECT_EQ(linesOf(run.verdicts), linesOf({pass(1), pass(2)}));
    EXPECT_EQ(run.exitStatus, 0);
    EXPECT_EQ(run.header.shards, 1);
    EXPECT_THAT(run.warnings, IsEmpty());
  }
}

TEST_F(Shards, MayComeFromDifferentMachinesOfOneKind) {
  RunHeader first = shard(0);
  first.environment = {{"CUDA_VISIBLE_DEVICES", "0"}};
  first.cpu = "Xeon";
  first.started = "2026-01-02";
  RunHeader second = shard(1);
  second.environment = {{"CUDA_VISIBLE_DEVICES", "3"}};
  second.cpu = "EPYC";
  second.started = "2026-01-01";
  second.devices[0]["uuid"] = "b";
  second.libraries[0].path = "/opt/b/libcudnn.so";
  record("0", first, {});
  record("1", second, {});

  const RunHeader merged = readRun({"0", "1"}).header;

  EXPECT_EQ(merged.cpu, "EPYC; Xeon");
  EXPECT_EQ(merged.started, "2026-01-01");
  EXPECT_THAT(merged.environment, IsEmpty());
  EXPECT_THAT(merged.devices, ElementsAre(Facts{{"name", "H100"}}));
}

TEST_F(Shards, OfDifferentRunsAreRefusedWithWhatDiffers) {
  using Libraries = std::vector<RunHeader::Library>;
  const std::map<std::string, RunHeader> strangers = {
      {"seed is '0' and '2'", with(shard(1), &RunHeader::seed, 2)},
      {"tier", with(shard(1), &RunHeader::tier, "full")},
      {"selection", with(shard(1), &RunHeader::selection, "--subject cublas")},
      {"tolerance rms", with(shard(1), &RunHeader::tolerances, std::map<std::string, double>{{"rms", 1}})},
      {"gpuconform is", with(shard(1), &RunHeader::program, "9.9")},
      {"number of shards", shard(1, 3)},
      {"cudnn is '9.14.0' and '9.19.0'", with(shard(1), &RunHeader::libraries, Libraries{{"cudnn", "9.19.0", ""}})},
      {"GPU name", with(shard(1), &RunHeader::devices, std::vector{Facts{{"name", "A100"}}})},
      {"NVIDIA_TF32_OVERRIDE", with(shard(1), &RunHeader::environment, Facts{{"NVIDIA_TF32_OVERRIDE", "0"}})}};
  record("0", shard(0), {});

  for (const auto& [difference, header] : strangers) {
    record("1", header, {});
    EXPECT_THAT([] { readRun({"0", "1"}); }, isRefusedWith("are not shards of one run: " + difference));
  }
}

TEST_F(Shards, MustNotComeTwice) {
  record("0", shard(0), {});
  const std::string whole = record("whole", {}, {pass()});

  EXPECT_THAT([] { readRun({"0", "0"}); }, isRefusedWith("both hold shard 0"));
  EXPECT_THAT([&] { readText(whole + whole); }, isRefusedWith("file.jsonl and file.jsonl:4 each hold a whole run"));
}

TEST_F(Shards, ThatAreMissingOrCutShortAreNamed) {
  record("all/1", shard(1, 8), {pass()});
  record("all/5", shard(5, 8), {}, std::nullopt);

  const RecordedRun run = readRun({"all"});

  EXPECT_THAT(run.warnings, ElementsAre("Shards 0, 2-4, 6-7 of 8 are missing.", HasSubstr("Shard 5 was cut short")));
  EXPECT_EQ(run.exitStatus, std::nullopt);
  EXPECT_EQ(readRun({"all/1"}).exitStatus, std::nullopt);
}

TEST_F(Shards, HaveTheExitStatusOfOneRun) {
  for (const auto& [first, second, merged] : {std::array{0, 1, 1}, {1, 0, 1}, {3, 0, 0}, {1, 3, 1}, {3, 3, 3}}) {
    record("0", shard(0), {}, first);
    record("1", shard(1), {}, second);
    EXPECT_EQ(readRun({"0", "1"}).exitStatus, merged);
  }
}

TEST_F(Shards, OnceMergedReadBackWholeWithTheirWarnings) {
  record("0", shard(0), {pass(1)}, 1);
  record("1", shard(1), {pass(2)});

  for (const RecordedRun& run : {readRun({"0", "1"}), readRun({"0"})}) {
    writeRun("merged", run);
    const RecordedRun copy = readRun({"merged"});
    EXPECT_EQ(linesOf(copy.verdicts), linesOf(run.verdicts));
    EXPECT_EQ(copy.exitStatus, run.exitStatus);
    EXPECT_EQ(copy.warnings, run.warnings);
  }
}

}  // namespace
}  // namespace gpuconform
