#include <regex>

#include "src/support/text.h"
#include "support.h"

namespace gpuconform {
namespace {

using Records = InEmptyFolder;

const std::string kFirstRelease = GPUCONFORM_RECORDS "/version-1.jsonl";
const std::string kAllKeys = GPUCONFORM_RECORDS "/version-1-all-keys.jsonl";

std::string replaced(const std::string& text, const std::string& pattern, const std::string& replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

TEST_F(Records, OfTheFirstReleaseAreRead) {
  const RecordedRun run = readRun({kFirstRelease});

  EXPECT_EQ(run.header.seed, 7);
  EXPECT_EQ(run.header.tolerances.at("gemm.float.scaled"), 4);
  EXPECT_EQ(run.exitStatus, 1);
  EXPECT_THAT(run.warnings, IsEmpty());
  const std::string text = readTextFile(kFirstRelease);
  const auto lines = split(trim(text), '\n');
  EXPECT_THAT(linesOf(run.verdicts), ::testing::ElementsAreArray(lines.begin() + 1, lines.end() - 1));
}

TEST_F(Records, KeepEveryKeyThroughReadingAndWriting) {
  const RecordedRun run = readRun({kAllKeys});

  EXPECT_EQ(record("copy", run.header, run.verdicts, run.exitStatus), readTextFile(kAllKeys));
}

TEST_F(Records, KeepTheTraitsThatLoosenTheRule) {
  const Verdict declared = with(pass(), &Verdict::traits, Traits{.flushesToZero = true, .mayLoseNan = true});

  const Traits traits = readText(record("run", {}, {declared})).verdicts.at(0).traits;

  EXPECT_TRUE(traits.flushesToZero);
  EXPECT_TRUE(traits.mayLoseNan);
}

TEST_F(Records, MayHaveVeryLongLines) {
  const Verdict wordy = with(pass(), &Verdict::reason, std::string(200'000, 'x'));

  EXPECT_EQ(linesOf(readText(record("run", {}, {wordy, pass()})).verdicts), linesOf({wordy, pass()}));
}

TEST_F(Records, MayHoldUnknownKeysAndKinds) {
  const std::string text = record("run", {}, {pass()});

  const RecordedRun run = readText(replaced(text, "\\}\n", ",\"new\":{\"seed\":[]}}\n{\"record\":\"note\"}\n"));

  EXPECT_EQ(linesOf(run.verdicts), linesOf({pass()}));
  EXPECT_EQ(run.exitStatus, 0);
}

TEST_F(Records, SurviveAnEditorOnWindows) {
  const RecordedRun run = readText("\xEF\xBB\xBF" + replaced(record("run", {}, {pass()}), "\n", "\r\n\r\n"));

  EXPECT_THAT(run.verdicts, SizeIs(1));
  EXPECT_EQ(run.exitStatus, 0);
}

TEST_F(Records, OfANewerVersionAreRefusedByName) {
  EXPECT_THAT([] { readText("{\"record\":\"header\",\"version\":2}\n{\"record\":\"verdict\"}\n"); },
              isRefusedWith("file.jsonl:1: these records have format version 2"));
}

TEST_F(Records, CutAtAnyByteOpenAndSaySo) {
  const std::string text = record("run", {}, {pass(1), pass(2)});
  const std::size_t headerSize = text.find('\n');

  for (std::size_t size = 0; size < headerSize; ++size) {
    ASSERT_THAT([&] { readText(text.substr(0, size)); }, isRefusedWith("killed or met a full disk")) << size;
  }
  for (std::size_t size = headerSize; size < text.size() - 1; ++size) {
    const RecordedRun run = readText(text.substr(0, size));
    ASSERT_EQ(run.verdicts.size(), std::count(text.begin(), text.begin() + size + 1, '\n') - 1) << size;
    ASSERT_EQ(run.exitStatus, std::nullopt);
    ASSERT_THAT(run.warnings, ElementsAre(HasSubstr("cut short")));
  }
}

TEST_F(Records, ThatLostALineSaySo) {
  const RecordedRun run = readText(replaced(record("run", {}, {pass(1), pass(2)}), ".*k=1.*\n", ""));

  EXPECT_EQ(run.exitStatus, std::nullopt);
  EXPECT_THAT(run.warnings, ElementsAre("file.jsonl holds only 1 of the run's 2 verdicts."));
}

TEST_F(Records, NameTheLineOfAnyOtherDamage) {
  const std::string text = record("run", {}, {pass(1), pass(2)});
  const auto reading = [&](const std::string& pattern, const std::string& replacement) {
    return [=] { readText(replaced(text, pattern, replacement)); };
  };

  EXPECT_THAT(reading("k=2.*", ""), isRefusedWith("file.jsonl:3: this is no record"));
  EXPECT_THAT(reading("\"pass\"", "\"past\""), isRefusedWith("file.jsonl:2: "));
  EXPECT_THAT(reading("\"mine\"", "5"), isRefusedWith(":2: 'subject' holds a value of the wrong type"));
  EXPECT_THAT(reading("\"terms\":", "$&4e55,\"x\":"), isRefusedWith(":2: 'terms' is out of range"));
  EXPECT_THAT(reading("status\":0", "status\":4294967296"), isRefusedWith(":4: 'exit_status' is out of range"));
  EXPECT_THAT(reading("\"case\"", "\"kase\""), isRefusedWith(":2: 'case' is missing"));
  EXPECT_THAT(reading("0000000000000001", "xyz"), isRefusedWith(":2: 'hash'"));
  EXPECT_THAT(reading(".*header.*\n", ""), isRefusedWith(":1: the header is missing"));
  EXPECT_THAT(reading(".*k=1.*\n", "$&$&"), isRefusedWith(":5: more verdicts"));
  EXPECT_THAT([&] { readText(text + toJson(pass())); }, isRefusedWith(":5: this follows the closing line"));
}

TEST_F(Records, KeepTheirOrderAcrossBatchesOfLines) {
  std::vector<Verdict> verdicts;
  for (int k = 0; k < 20'000; ++k) verdicts.push_back(pass(k));
  record("run", {}, verdicts);

  EXPECT_TRUE(linesOf(readRun({"run"}).verdicts) == linesOf(verdicts));
}

TEST_F(Records, ThatAreAbsentAreNamed) {
  std::filesystem::create_directory("empty");

  EXPECT_THAT([] { readRun({"empty"}); }, isRefusedWith("empty/results.jsonl: cannot be read"));
}

TEST_F(Records, AndTheirPageMakeWayForASecondRunUnderOneNumber) {
  record("run", {}, {});
  const std::string second = record("run", {}, {pass()});
  save("run/report.html", "of the second run");

  const RecordWriter third("run", {});

  EXPECT_EQ(third.movedAside(), "run/results.2.jsonl");
  EXPECT_EQ(readTextFile("run/results.2.jsonl"), second);
  EXPECT_EQ(readTextFile("run/report.2.html"), "of the second run");
  EXPECT_FALSE(std::filesystem::exists("run/report.html"));
}

TEST_F(Records, HaveOneWriterAtATime) {
  const RecordWriter first("run", {});

  EXPECT_THAT([] { RecordWriter("run", {}); }, isRefusedWith("another run is writing there"));
}

}  // namespace
}  // namespace gpuconform
