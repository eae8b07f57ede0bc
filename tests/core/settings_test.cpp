#include <filesystem>
#include <fstream>

#include "src/support/cgroup.h"
#include "src/verdict/known_faults.h"
#include "support.h"

namespace gpuconform {
namespace {

using Refusals = std::vector<std::pair<std::string, std::string>>;

const Refusals kBadYaml = {{"version: 2", "mine.yaml:1: this gpuconform reads version 1"},
                           {"version: 1\nversion: 1", "mine.yaml:2: version is given twice"},
                           {"version: [1", "is not valid YAML"},
                           {"- 1", "mine.yaml:1: keys with values belong here"},
                           {"version: 1\n---\nversion: 1", "more than one YAML document"},
                           {",", "stray comma"},
                           {", version: 1", "stray comma"}};

Tolerances overlaid(const std::string& text) {
  Tolerances tolerances;
  tolerances.overlay(text, "mine.yaml");
  return tolerances;
}

double valueOf(const Tolerances& tolerances, Precision precision, const std::string& subject, const char* key) {
  return tolerances.lookup("gemm", precision, subject).at(key).value;
}

TEST(Tolerances, AreBuiltInForEveryOpAndPrecision) {
  for (const std::string_view op : opNames()) {
    for (const Precision precision : kPrecisions) {
      const Thresholds thresholds = Tolerances().lookup(op, precision, "any");
      EXPECT_TRUE(std::ranges::any_of(std::array{"ulp", "versus_plain_sum", "units", "exp"}, [&](const char* key) {
        return thresholds.contains(key);
      })) << op;
      EXPECT_FALSE(thresholds.contains("relative")) << op;
    }
  }
}

TEST(Tolerances, AFileChangesOnlyWhatItNames) {
  const Tolerances tolerances = overlaid("GEMM:\r\n  Float: {Scaled: 9}\r\n  tf32: {rms: 2}\r\n");
  EXPECT_EQ(valueOf(tolerances, Precision::kFloat, "any", "scaled"), 9);
  EXPECT_EQ(valueOf(tolerances, Precision::kFloat, "any", "tf32.rms"), 2);
  EXPECT_EQ(valueOf(tolerances, Precision::kFloat, "any", "rms"), 0.5);
  EXPECT_EQ(valueOf(tolerances, Precision::kDouble, "any", "scaled"), 4);
  EXPECT_EQ(overlaid("# nothing yet\n").summary(), Tolerances().summary());
}

TEST(Tolerances, TheLastMatchingOverrideWinsWhereverTheListStands) {
  const Tolerances tolerances = overlaid(R"(
overrides:
  - {op: gemm, subject: "old_*", scaled: 5}
  - {op: gemm, subject: old_sgemm, precision: float, scaled: 6, reason: "why not"}
  - {op: syrk, scaled: 7}
gemm: {float: {scaled: 8}})");
  EXPECT_EQ(valueOf(tolerances, Precision::kDouble, "old_sgemm", "scaled"), 5);
  EXPECT_EQ(valueOf(tolerances, Precision::kFloat, "old_sgemm", "scaled"), 6);
  EXPECT_EQ(valueOf(tolerances, Precision::kFloat, "new", "scaled"), 8);
}

TEST(Tolerances, AnOverrideReachesANarrowTypeOnlyIfItSaysSo) {
  const Tolerances tolerances = overlaid(R"(
overrides:
  - {op: gemm, subject: wide, scaled: 5}
  - {op: gemm, subject: every, precision: all, scaled: 6}
  - {op: gemm, subject: one, precision: Half, drift: 1})");
  EXPECT_EQ(valueOf(tolerances, Precision::kHalf, "wide", "scaled"), 4);
  EXPECT_EQ(valueOf(tolerances, Precision::kE4m3, "every", "scaled"), 6);
  EXPECT_EQ(valueOf(tolerances, Precision::kDouble, "every", "scaled"), 6);
  EXPECT_EQ(valueOf(tolerances, Precision::kHalf, "one", "drift"), 1);
  EXPECT_EQ(valueOf(tolerances, Precision::kBfloat16, "one", "drift"), 0.125);
}

TEST(Tolerances, MayShareThresholdsThroughAnAlias) {
  const Tolerances tolerances = overlaid("gemm: {float: &both {scaled: !!float 9}, double: *both}");
  EXPECT_EQ(valueOf(tolerances, Precision::kDouble, "any", "scaled"), 9);
}

TEST(Tolerances, LoosenOnlyWhereAThresholdRisesOrIsNew) {
  EXPECT_TRUE(isAnyLoosened(overlaid("gemm: {float: {rms: 0.6}}").lookup("gemm", Precision::kFloat, "any")));
  EXPECT_TRUE(isAnyLoosened(overlaid("gemm: {float: {relative: 1e-5}}").lookup("gemm", Precision::kFloat, "any")));
  EXPECT_FALSE(isAnyLoosened(
      overlaid("gemm: {float: {rms: 0.4}, double: {rms: 0.6}}").lookup("gemm", Precision::kFloat, "any")));
}

TEST(Tolerances, ABadFileIsRefusedWithThePlaceAndTheCause) {
  Refusals refusals = {{"gem: {}", "mine.yaml:1: unknown key 'gem'; did you mean 'gemm'?"},
                       {"gemm:\n  flaot: {}", "mine.yaml:2: unknown key 'flaot'; did you mean 'float'?"},
                       {"gemm:\n  float:\n    scale: 4", "mine.yaml:3: unknown key 'scale'; did you mean 'scaled'?"},
                       {"gemm: {float: {rms: 1, RMS: 2}}", "rms is given twice"},
                       {"gemm: {float: {ulp: 1}}", "unknown key 'ulp'"},
                       {"gemm: {float: {rms: 0,5}}", "unknown key '5'"},
                       {"gemm: {float: {rms: }}", "a single value belongs here"},
                       {"gemm: {float: 4}", "keys with values belong here"},
                       {"modulus: {tf32: {scaled: 1}}", "unknown key 'tf32'"},
                       {"overrides: {op: gemm}", "a list belongs here"},
                       {"overrides:\n  - {scaled: 1}", "mine.yaml:2: this override names no op"},
                       {"overrides: [{op: gem, scaled: 1}]", "did you mean 'gemm'?"},
                       {"overrides: [{op: gemm, precision: halve, scaled: 1}]", "did you mean 'half'?"},
                       {"overrides: [{op: modulus, scaled: 1}]", "unknown key 'scaled'"},
                       {"overrides: [{op: gemm, reason: none}]", "sets no threshold"}};
  for (const std::string value : {"-1", "nan", ".nan", "inf", ".inf", "1e999", "4x", "four"}) {
    refusals.emplace_back("gemm: {float: {rms: " + value + "}}", "gemm.float.rms is '" + value + "'; write a finite");
  }
  refusals.insert(refusals.end(), kBadYaml.begin(), kBadYaml.end());
  for (const auto& each : refusals)
    EXPECT_THAT([&] { overlaid(each.first); }, isRefusedWith(each.second)) << each.first;
}

struct Sighting {
  std::string text = "spmm float m=8 k=8 n=100";
  std::string subject = "cusparse_alg1";
  std::string variant = "index32";
  std::string version = "12.6.3";
};

bool covers(const std::string& keys, const Sighting& sighting = {}) {
  const Case anyCase = caseOf(sighting.text);
  Verdict verdict;
  verdict.op = opNameOf(anyCase);
  verdict.precision = precisionOf(anyCase);
  verdict.subject = sighting.subject;
  verdict.variant = sighting.variant;
  const auto faults = parseKnownFaults("faults: [{reason: why, subject: [x, 'cusparse*'], " + keys + "}]", "mine.yaml");
  return faults.at(0).covers(anyCase, verdict, {"NVIDIA H100", {{"cusparse", sighting.version}}});
}

TEST(KnownFaults, CoverOnlyWhatEveryKeyMatches) {
  EXPECT_TRUE(covers("op: spmm, precision: float, variant: 'index*', device: '*H100*', library: cuSPARSE"));
  EXPECT_FALSE(covers("op: spmm", {.subject = "thrust"}));
  EXPECT_FALSE(covers("op: spmv"));
  for (const std::string other : {"precision: double", "variant: index64", "device: '*A100*'", "library: cudnn"}) {
    EXPECT_FALSE(covers("op: spmm, " + other)) << other;
  }
}

TEST(KnownFaults, NeedEveryOptionAndAnyOfItsValues) {
  const std::string keys = "op: spmm, variant: tiled, options: [splits=2, splits=1*, swizzle]";
  for (const char* variant : {"tiled:splits=2,swizzle=true", "tiled:swizzle=4,tile=8,splits=16"})
    EXPECT_TRUE(covers(keys, {.variant = variant})) << variant;
  for (const char* variant : {"tiled", "tiled:splits=2", "tiled:splits=3,swizzle=2", "plain:splits=2,swizzle=true"})
    EXPECT_FALSE(covers(keys, {.variant = variant})) << variant;
}

TEST(KnownFaults, NameAnOptionInAnyLetterCase) {
  for (const std::string written : {"BLOCK_M", "block_m"}) {
    const std::string keys = "op: spmm, options: " + written + "=64";
    for (const std::string offered : {"BLOCK_M", "block_m", "Block_M"}) {
      EXPECT_TRUE(covers(keys, {.variant = "tiled:" + offered + "=64"})) << written << " " << offered;
      EXPECT_FALSE(covers(keys, {.variant = "tiled:" + offered + "=32,BLOCK_N=64"})) << written << " " << offered;
    }
  }
}

TEST(KnownFaults, TellApartOptionsThatDifferOnlyInLetterCase) {
  EXPECT_TRUE(covers("op: spmm, options: [M=64, m=16]", {.variant = "tiled:m=16, M=64"}));
  EXPECT_FALSE(covers("op: spmm, options: [M=128, m=16]", {.variant = "tiled:M=64,m=16"}));
  EXPECT_FALSE(covers("op: spmm, options: M=64", {.variant = "tiled:m=64,M=16"}));
}

TEST(KnownFaults, ReadTheNumbersAtTheStartOfAVersion) {
  for (const char* version : {"2.11.0+cu130", "2.11.0a0+git1234", "2.11.0.dev20241015", "2.11rc1", "v2.11"}) {
    EXPECT_TRUE(covers("op: spmm, library: cusparse, from: 2.11.0, through: 2.11.0", {.version = version})) << version;
    EXPECT_FALSE(covers("op: spmm, library: cusparse, through: 2.10", {.version = version})) << version;
  }
  EXPECT_TRUE(covers("op: spmm, library: cusparse", {.version = "nightly"}));
  EXPECT_FALSE(covers("op: spmm, library: cusparse, through: 2.10", {.version = "nightly"}));
}

TEST(KnownFaults, CompareVersionsPartByPart) {
  const std::string keys = "op: spmm, library: cusparse, from: 12.6.3, through: 12.10";
  for (const char* version : {"12.6.3", "12.6.3.3", "12.9", "12.10.7"})
    EXPECT_TRUE(covers(keys, {.version = version})) << version;
  for (const char* version : {"12.6.2", "12.6", "12.11.0", "13", "unknown"})
    EXPECT_FALSE(covers(keys, {.version = version})) << version;
}

TEST(KnownFaults, CompareTheParametersOfTheCase) {
  for (const std::string when : {"n: 100", "n: '>= 100'", "n: '<=100'", "n: '> 99'", "n: '< 101'", "n: '!= 7'",
                                 "n: [7, 100]", "n: 100, layout: COL", "alpha: 1.0"}) {
    EXPECT_TRUE(covers("op: spmm, when: {" + when + "}")) << when;
  }
  for (const std::string when :
       {"n: 10", "n: '> 100'", "n: '< 100'", "n: '>= 101'", "n: '!= 100'", "n: 100, layout: row"}) {
    EXPECT_FALSE(covers("op: spmm, when: {" + when + "}")) << when;
  }
}

TEST(KnownFaults, TakeARangeWithBothItsEnds) {
  for (const std::string when : {"n: 100..100", "n: 1..100", "n: 100 .. 200", "n: [1..7, 99..101]", "alpha: -0.5..1.5",
                                 "n: multiple of 4", "n: No multiple of 8", "offset: same as ld_pad"})
    EXPECT_TRUE(covers("op: spmm, when: {" + when + "}")) << when;
  for (const std::string when :
       {"n: 1..99", "n: 101..200", "b: ../b.npy", "n: multiple of 8", "n: no multiple of 4", "n: same as m"})
    EXPECT_FALSE(covers("op: spmm, when: {" + when + "}")) << when;
}

TEST(KnownFaults, ReadAnUnquotedInequalityAsMeant) {
  for (const std::string when : {"n: != 7", "n: !=7", "layout: != row", "n: [!= 7]", "layout: != 'row'"})
    EXPECT_TRUE(covers("op: spmm, when: {" + when + "}")) << when;
  for (const std::string when : {"n: != 100", "n: !=100", "layout: != col"})
    EXPECT_FALSE(covers("op: spmm, when: {" + when + "}")) << when;
}

TEST(KnownFaults, CompareTheLargestOfAValuePerAxis) {
  const Sighting strided{"conv_backward_filter float n=1 c=1 h=4 w=4 k=1 r=1 s=1 stride=2,1"};
  EXPECT_TRUE(covers("op: conv_backward_filter, when: {stride: '>= 2'}", strided));
  EXPECT_TRUE(covers("op: conv_backward_filter, when: {stride: '<= 2'}", strided));
  EXPECT_FALSE(covers("op: conv_backward_filter, when: {stride: '> 2'}", strided));
  EXPECT_FALSE(covers("op: conv_backward_filter, when: {stride: '< 2'}", strided));
}

TEST(KnownFaults, ThatAreBuiltInAreEachTiedToVersionsOfALibrary) {
  const std::vector<KnownFault> faults = builtInKnownFaults();
  ASSERT_FALSE(faults.empty());
  for (const KnownFault& fault : faults)
    EXPECT_FALSE(fault.firstVersion.empty() || fault.lastVersion.empty()) << fault.place;
}

TEST(KnownFaults, ABadFileIsRefusedWithThePlaceAndTheCause) {
  const auto entry = [](const std::string& keys) {
    return "faults:\n  - {op: spmm, subject: x, reason: y, " + keys + "}";
  };
  Refusals refusals = {{"faults:\n  - {subject: x, reason: y}", "mine.yaml:2: a known fault needs an op"},
                       {"faults: [{op: spmm, reason: y}]", "needs an op, a subject and a reason"},
                       {"faults: [{op: spmm, subject: x, reason: ' '}]", "needs an op, a subject and a reason"},
                       {entry("op: gemm"), "mine.yaml:2: op is given twice"},
                       {entry("libary: z"), "did you mean 'library'?"},
                       {entry("from: 12"), "from and through are versions of a library"},
                       {entry("library: z, from: v12"), "'v12' is no version"},
                       {entry("library: z, from: 12.7, through: 12.6"), "from is later than through"},
                       {entry("status: reference_fault"), "unknown status"},
                       {entry("variant: []"), "an empty list matches nothing"},
                       {entry("when: {n: []}"), "an empty list matches nothing"},
                       {entry("when: "), "mine.yaml:2: an empty 'when' would excuse every case"},
                       {entry("when: {}"), "an empty 'when'"},
                       {entry("when: {n: ! 7}"), "mine.yaml:2: YAML takes '!' for a tag"},
                       {entry("when: {layout: !row}"), "YAML takes '!row' for a tag"},
                       {entry("when: {n: != [7, 8]}"), "YAML takes '!=' for a tag"},
                       {entry("when: {n: >= 7}"), "put quotes around a value that starts with >"},
                       {entry("when: {n: 9..7}"), "an empty range"},
                       {entry("when: {n: '>= 7, <= 9'}"), "write a range"},
                       {entry("when: {layout: col..row}"), "orders what is not a number"},
                       {entry("when: {n: same as n}"), "needs another key"},
                       {entry("when: {n: same as layout}"), "values of the same kind"},
                       {entry("within_class: narow_sum"), "did you mean 'narrow_sum'?"},
                       {entry("within_class: fft"), "would excuse anything"},
                       {entry("max_error: -1"), "max_error is '-1'"},
                       {entry("max_error: inf"), "max_error is 'inf'"},
                       {entry("max_share: 5"), "from 0 to 1"},
                       {entry("max_share: 5%"), "from 0 to 1"},
                       {entry("when: {batch: 2}"), "unknown key 'batch'"},
                       {entry("when: {n: many}"), "mine.yaml:2: "},
                       {entry("when: {n: '=> 2'}"), "unknown comparison '=>'"},
                       {entry("when: {layout: '> row'}"), "orders what is not a number"}};
  refusals.insert(refusals.end(), kBadYaml.begin(), kBadYaml.end());
  for (const auto& each : refusals) {
    EXPECT_THAT([&] { parseKnownFaults(each.first, "mine.yaml"); }, isRefusedWith(each.second)) << each.first;
  }
}

double limitWith(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = testing::TempDir() + "gpuconform-cgroup-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const double limit = cgroupMemoryLimit(root);
  std::filesystem::remove_all(root);
  return limit;
}

TEST(MemoryLimit, IsTheTightestOfTheControlGroupsAboveUs) {
  EXPECT_EQ(limitWith({{"proc/self/cgroup", "0::/slurm/job_7/step_0"},
                       {"sys/fs/cgroup/slurm/memory.max", "9000"},
                       {"sys/fs/cgroup/slurm/job_7/memory.max", "4000"},
                       {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max"},
                       {"sys/fs/cgroup/slurm/job_8/memory.max", "1000"}}),
            4000);
  EXPECT_EQ(limitWith({{"proc/self/cgroup", "5:cpu:/other\n4:blkio,memory:/slurm/job_7\n0::/"},
                       {"sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", "3000"}}),
            3000);
}

TEST(MemoryLimit, IsTheContainersWhereOnlyItsOwnGroupIsMounted) {
  EXPECT_EQ(limitWith({{"proc/self/cgroup", "0::/docker/f00"}, {"sys/fs/cgroup/memory.max", "2000"}}), 2000);
  EXPECT_EQ(limitWith({}), kInfinity);
}

}  // namespace
}  // namespace gpuconform
