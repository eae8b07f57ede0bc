#include "src/report/comparison_text.h"
#include "src/verdict/needless_skip.h"
#include "src/verdict/out_of_turn.h"
#include "support.h"

namespace gpuconform {

void PrintTo(Change change, std::ostream* stream) { *stream << nameOf(change); }

namespace {

using enum Change;
using enum Status;
using ::testing::StartsWith;
using Counts = std::map<Change, Index>;
using Verdicts = std::vector<Verdict>;

RecordedRun runOf(Verdicts verdicts, RunHeader header = {}) { return {std::move(header), std::move(verdicts), 0, {}}; }
const RunHeader kOtherSeed = with(RunHeader(), &RunHeader::seed, 2);

Counts changes(const Verdicts& before, const Verdicts& after, const RunHeader& newHeader = {}) {
  return compareRuns(runOf(before), runOf(after, newHeader)).totals();
}
std::string textOf(const RecordedRun& before, const RecordedRun& after, Markup markup = Markup::kPlain) {
  return describe(compareRuns(before, after), markup);
}
Counts only(Change change, Index count = 1) { return {{change, count}}; }

Verdict otherOutput(Verdict verdict = pass()) { return with(std::move(verdict), &Verdict::hash, 2); }
Verdict keeping(double bits, Verdict verdict = pass()) {
  return with(otherOutput(std::move(verdict)), &Verdict::bits, bits);
}
Verdict ending(Status status, Verdict verdict = pass()) {
  return with(otherOutput(std::move(verdict)), &Verdict::status, status);
}
Verdict variant(const char* name, Verdict verdict = pass()) {
  return with(std::move(verdict), &Verdict::variant, name);
}
Verdict onDevice(int device, Verdict verdict = pass()) { return with(std::move(verdict), &Verdict::device, device); }

Verdict unpromised(bool repeats, int k = 1) {
  return with(with(pass(k), &Verdict::traits, Traits()), &Verdict::repeats, repeats);
}

Verdict running(const std::vector<std::string>& kernels) {
  Verdict verdict = pass();
  for (const std::string& name : kernels) verdict.trace.kernels.push_back({name, 1, 0});
  return verdict;
}

TEST(Comparison, FollowsTheStatus) {
  const std::vector<std::tuple<Status, Status, Change>> table = {
      {kPass, kPass, kDifferentBits},       {kPass, kFail, kNewlyFailing},
      {kPass, kCrash, kNewlyFailing},       {kPass, kTimeout, kNewlyFailing},
      {kPass, kKnownFault, kNewlyFailing},  {kPass, kUnsupported, kNewlyUnsupported},
      {kPass, kSkipped, kMissing},          {kFail, kPass, kFixed},
      {kFail, kFail, kStillFailing},        {kFail, kCrash, kFailingDifferently},
      {kFail, kKnownFault, kStillFailing},  {kFail, kUnsupported, kFailureNotChecked},
      {kKnownFault, kPass, kFixed},         {kKnownFault, kCrash, kNewlyFailing},
      {kUnsupported, kPass, kNewlyChecked}, {kUnsupported, kFail, kNewlyFailing}};
  for (const auto& [before, after, change] : table) {
    EXPECT_EQ(changes({with(pass(), &Verdict::status, before)}, {ending(after)}), only(change))
        << nameOf(before) << " to " << nameOf(after);
  }
}

TEST(Comparison, TakesAKnownFaultUnderStrictForTheSameFailure) {
  EXPECT_EQ(changes({ending(kKnownFault)}, {ending(kFail)}), only(kStillFailing));
}

TEST(Comparison, LetsAKnownFaultMoveBetweenCasesOnlyByChance) {
  const Verdicts before = {ending(kKnownFault, pass(1)), pass(2)};
  const Verdicts after = {pass(1), ending(kKnownFault, pass(2))};

  EXPECT_EQ(changes(before, after, kOtherSeed), (Counts{{kStillFailing, 1}, {kOtherInputs, 1}}));
  EXPECT_EQ(changes(before, after), (Counts{{kNewlyFailing, 1}, {kFixed, 1}}));
  EXPECT_EQ(changes({pass(2)}, {after[1]}, kOtherSeed), only(kNewlyFailing));
}

TEST(Comparison, TrustsTheHashOverTheError) {
  EXPECT_EQ(changes({pass()}, {with(pass(), &Verdict::bits, 11)}), only(kSameBits));
}

TEST(Comparison, TakesNoLossFromLeavingTheOrderOfTheReference) {
  const Verdict mimic = with(with(pass(), &Verdict::bits, 24), &Verdict::sumLength, 300);
  EXPECT_EQ(changes({mimic}, {keeping(20.8, mimic)}), only(kDifferentBits));
  EXPECT_EQ(changes({mimic}, {keeping(17, mimic)}), only(kLostBits));
}

TEST(Comparison, SeesBitsLostAndGained) {
  EXPECT_EQ(changes({pass()}, {keeping(19.5)}), only(kLostBits));
  EXPECT_EQ(changes({pass()}, {keeping(20.5)}), only(kDifferentBits));
  EXPECT_EQ(changes({keeping(11)}, {pass()}), only(kGainedBits));
}

TEST(Comparison, AllowsForLuckWhereFewElementsDecide) {
  for (const char* text : {"gemm float m=1 n=1 k=999", "spmv float m=999 k=999 pattern=huge_row", "fft float n=8"}) {
    const Verdict small = with(pass(), &Verdict::caseText, text);
    EXPECT_EQ(changes({small}, {keeping(17, small)}), only(kDifferentBits)) << text;
    EXPECT_EQ(changes({small}, {keeping(11, small)}), only(kLostBits)) << text;
  }
}

TEST(Comparison, ComparesNoBitsAcrossSeedsButSeesALargeLoss) {
  EXPECT_EQ(changes({pass()}, {keeping(19)}, kOtherSeed), only(kOtherInputs));
  EXPECT_EQ(changes({pass()}, {keeping(11)}, kOtherSeed), only(kLostBits));
}

TEST(Comparison, TakesNoiseForNoChangeEvenWhereItRepeatedByLuck) {
  EXPECT_EQ(
      changes({unpromised(false, 1), unpromised(true, 2), unpromised(true, 3)},
              {keeping(19, unpromised(true, 1)), otherOutput(unpromised(true, 2)), otherOutput(unpromised(false, 3))}),
      only(kNoise, 3));
}

TEST(Comparison, DoesNotLetNoiseHideALossOrAFailure) {
  EXPECT_EQ(changes({unpromised(false)}, {keeping(11, unpromised(false))}), only(kLostBits));
  EXPECT_EQ(changes({unpromised(false)}, {ending(kFail, unpromised(false))}), only(kNewlyFailing));
}

TEST(Comparison, SeesOtherBitsFromASubjectThatRepeatsWithoutPromising) {
  EXPECT_EQ(changes({unpromised(true)}, {otherOutput(unpromised(true))}), only(kDifferentBits));
}

TEST(Comparison, SeesAPromiseToRepeatBrokenOrWithdrawn) {
  const Verdict broken = with(ending(kFail), &Verdict::cause, Cause{"not_repeatable", ""});

  EXPECT_EQ(changes({pass()}, {broken}), only(kStoppedRepeating));
  EXPECT_EQ(changes({pass()}, {unpromised(false)}), only(kStoppedRepeating));
}

TEST(Comparison, NeedsTenCasesToSayThatASubjectWithoutAPromiseStoppedRepeating) {
  Verdicts before;
  Verdicts after;
  for (int k = 1; k <= 10; ++k) {
    EXPECT_FALSE(changes(before, after).contains(kStoppedRepeating));
    before.push_back(unpromised(true, k));
    after.push_back(unpromised(false, k));
  }
  EXPECT_EQ(changes(before, after), only(kStoppedRepeating, 10));

  before.push_back(unpromised(false, 11));
  EXPECT_FALSE(changes(before, after).contains(kStoppedRepeating));
}

TEST(Comparison, FoldsRepeatedTestsIntoTheirWorstVerdict) {
  EXPECT_EQ(changes({pass(), pass()}, {pass()}), only(kSameBits));
  EXPECT_EQ(changes({pass()}, {pass(), ending(kFail), pass()}), only(kNewlyFailing));
  EXPECT_EQ(changes({pass()}, {pass(), otherOutput()}), only(kStoppedRepeating));
}

TEST(Comparison, LetsVariantsComeAndGo) {
  EXPECT_EQ(changes({variant("a")}, {variant("b")}), (Counts{{kVariantGone, 1}, {kVariantNew, 1}}));
  EXPECT_EQ(changes({variant("a"), variant("b")}, {variant("a"), variant("b", ending(kUnsupported))}),
            (Counts{{kVariantGone, 1}, {kSameBits, 1}}));
}

TEST(Comparison, DoesNotTakeAFailingVariantThatWasSkippedForGone) {
  EXPECT_EQ(changes({variant("a"), variant("b", ending(kFail))}, {variant("a"), variant("b", ending(kSkipped))}),
            (Counts{{kFailureNotChecked, 1}, {kSameBits, 1}}));
}

TEST(Comparison, DoesNotExcuseANewFailureByOneThatWasSkipped) {
  EXPECT_EQ(changes({variant("a", ending(kFail))}, {variant("a", ending(kSkipped)), variant("b", ending(kFail))}),
            (Counts{{kNewlyFailing, 1}, {kFailureNotChecked, 1}}));
}

TEST(Comparison, DoesNotExcuseAVariantByAFailureToListThem) {
  EXPECT_EQ(changes({ending(kFail)}, {variant("a"), variant("b", ending(kFail))}),
            (Counts{{kNewlyFailing, 1}, {kFixed, 1}, {kVariantNew, 1}}));
}

TEST(Comparison, MissesAVariantThatWasSkippedNeedlessly) {
  const Verdict needless = with(ending(kSkipped), &Verdict::cause, kNeedlessSkip);

  EXPECT_EQ(changes({variant("a"), variant("b")}, {variant("a"), variant("b", needless)}),
            (Counts{{kMissing, 1}, {kSameBits, 1}}));
}

TEST(Comparison, LetsVariantsTakeTurnsWhileOnePassesAndNoneFails) {
  const Verdict waiting = with(ending(kSkipped), &Verdict::reason, std::string(kOutOfTurn));
  const auto afterTurns = [&](Status first, Status second) {
    return changes({variant("a", ending(first)), variant("b", waiting)},
                   {variant("a", waiting), variant("b", ending(second))}, kOtherSeed);
  };

  EXPECT_EQ(afterTurns(kPass, kPass), (Counts{{kNewlyChecked, 1}, {kNotSelected, 1}}));
  EXPECT_EQ(afterTurns(kPass, kKnownFault), (Counts{{kNewlyFailing, 1}, {kMissing, 1}}));
  EXPECT_EQ(afterTurns(kPass, kUnsupported), only(kMissing));
  EXPECT_EQ(afterTurns(kFail, kFail), (Counts{{kNewlyFailing, 1}, {kFailureNotChecked, 1}}));
}

TEST(Comparison, SeesASubjectLoseItsLastGoodVariant) {
  const Verdict bad = variant("b", ending(kKnownFault));

  EXPECT_EQ(changes({variant("a")}, {ending(kUnsupported)}), only(kNewlyUnsupported));
  EXPECT_EQ(changes({variant("a"), bad}, {bad}), (Counts{{kMissing, 1}, {kStillFailing, 1}}));
}

TEST(Comparison, SeesANewVariantFailUnlessItWasOnlyRenamed) {
  const Verdicts after = {variant("a"), variant("c", ending(kFail))};

  EXPECT_EQ(changes({variant("a")}, after), (Counts{{kNewlyFailing, 1}, {kSameBits, 1}}));
  EXPECT_EQ(changes({variant("a"), variant("b", ending(kFail))}, after),
            (Counts{{kVariantGone, 1}, {kStillFailing, 1}, {kSameBits, 1}}));
}

TEST(Comparison, PairsDevicesByNumberAndASingleOneWithEach) {
  const Verdicts secondFails = {onDevice(0), onDevice(1, ending(kFail))};

  EXPECT_EQ(changes(secondFails, {onDevice(0, ending(kFail)), onDevice(1)}), (Counts{{kNewlyFailing, 1}, {kFixed, 1}}));
  EXPECT_EQ(changes({onDevice(0), onDevice(1)}, {onDevice(0)}), (Counts{{kMissing, 1}, {kSameBits, 1}}));
  EXPECT_EQ(changes({pass()}, secondFails), (Counts{{kNewlyFailing, 1}, {kSameBits, 1}}));
  EXPECT_THAT(textOf(runOf({pass()}), runOf(secondFails)), HasSubstr("k=1, device 1"));
  EXPECT_THAT(textOf(runOf(secondFails), runOf({pass()})), HasSubstr("only the first of OLD's"));
}

TEST(Comparison, MissesWhatWasNotLeftOutOnPurpose) {
  const Verdicts before = {pass(1), pass(2), with(pass(1), &Verdict::subject, "other")};
  const RunHeader filtered = with(RunHeader(), &RunHeader::selection, "--subject mine");

  EXPECT_EQ(changes(before, {pass(1)}), (Counts{{kMissing, 2}, {kSameBits, 1}}));
  EXPECT_EQ(changes(before, {pass(1)}, filtered), (Counts{{kNotSelected, 2}, {kSameBits, 1}}));
  EXPECT_EQ(changes(before, {pass(1)}, with(RunHeader(), &RunHeader::tier, "smoke")),
            (Counts{{kMissing, 1}, {kNotSelected, 1}, {kSameBits, 1}}));
  EXPECT_THAT(textOf(runOf(before), with(runOf({pass(1)}, filtered), &RecordedRun::exitStatus, std::nullopt)),
              StartsWith("REGRESSION in 2 subjects: 2 missing; NEW is incomplete.\n"));
}

TEST(ComparisonText, GivesTheVerdictThenTheSetUpThenEachSubject) {
  RunHeader old;
  old.libraries = {{"cudnn", "9.14.0", ""}};
  old.environment = {{"NVIDIA_TF32_OVERRIDE", "0"}};
  RunHeader now;
  now.libraries = {{"cudnn", "9.19.0", ""}};
  const Verdict steady = with(pass(), &Verdict::subject, "calm");

  EXPECT_EQ(textOf(runOf({steady, pass(1), pass(2), pass(3)}, old),
                   runOf({steady, keeping(12, pass(1)), keeping(11, pass(2)), pass(3)}, now)),
            R"(REGRESSION in 1 subject: 2 lost bits.

Set-up:
  NVIDIA_TF32_OVERRIDE: 0 -> none
  cudnn: 9.14.0 -> 9.19.0

mine:
  2 lost bits
    2 like gemm float m=100 n=100 k=2
      keeps 11.0 bits, was 22.0
  1 same bits

No change in 1 subject:
  calm
  1 same bits
)");
}

TEST(ComparisonText, NamesTheKernelsThatChanged) {
  const RecordedRun before = runOf({running({"scale", "sgemm"})});

  EXPECT_THAT(textOf(before, runOf({running({"scale", "xmma"})})),
              HasSubstr("the default kernel changed from sgemm to xmma in 1 verdict"));
  EXPECT_THAT(textOf(before, runOf({running({"sgemm"})})), HasSubstr("from scale, sgemm to sgemm"));
  EXPECT_THAT(textOf(before, runOf({running({"sgemm", "scale"})})), StartsWith("NO CHANGE"));
  EXPECT_THAT(textOf(before, runOf({pass()})), StartsWith("NO CHANGE"));
}

TEST(ComparisonText, StaysShortForManyVerdicts) {
  Verdicts before;
  Verdicts after;
  for (int k = 1; k <= 5000; ++k) {
    const std::string name = std::to_string(k);
    before.push_back(variant(name.c_str(), running({"old" + name})));
    after.push_back(with(variant(name.c_str(), ending(kFail, running({"new"}))), &Verdict::cause, Cause{name, name}));
  }

  const std::string text = textOf(runOf(before), runOf(after));

  EXPECT_THAT(text, StartsWith("REGRESSION in 1 subject: 5,000 newly failing."));
  EXPECT_LT(text.size(), 1500);
}

TEST(ComparisonText, KeepsAUsersTextText) {
  const std::string sly = "<b>\x1b[2J\n# NO CHANGE";
  Verdict verdict = variant(sly.c_str(), running({sly}));
  verdict.subject = verdict.caseText = verdict.reason = verdict.rerun = sly;
  const RecordedRun before = runOf({verdict});
  verdict.trace.kernels[0].name += "2";
  RecordedRun after = runOf({with(ending(kFail, verdict), &Verdict::cause, Cause{sly, sly})});
  after.header.environment[sly] = sly;
  after.warnings = {sly};

  for (const Markup markup : {Markup::kPlain, Markup::kMarkdown}) {
    EXPECT_THAT(textOf(before, after, markup), Not(::testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\n# NO"))));
  }
  EXPECT_THAT(textOf(before, after, Markup::kMarkdown), Not(::testing::ContainsRegex("[^`]<b>")));
}

}  // namespace
}  // namespace gpuconform
