#include <fmt/format.h>

#include <sstream>

#include "gpuconform/ops/case_text.h"
#include "src/cli/logs/read_log.h"
#include "src/inputs/read_case.h"
#include "src/support/text_file.h"
#include "support.h"

namespace gpuconform {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAreArray;

const std::vector<std::string> kGemms = {"gemm float m=100 n=8 k=4096 trans=tn bias_axis=m",
                                         "gemm float m=10 n=8 k=100 trans=tn",
                                         "gemm float m=100 n=10 k=8",
                                         "gemm float m=100 n=8 k=10",
                                         "gemm float m=4096 n=8 k=100",
                                         "gemm float m=4096 n=100 k=8 trans=nt",
                                         "gemm double m=50 n=50 k=37 trans=nt",
                                         "gemm float m=9 n=17 k=33 batch=6",
                                         "gemm half m=48 n=64 k=32"};
const std::string kGrouped = "conv_backward_filter float n=8 c=16 h=16 w=16 k=16 r=3 s=3 pad=2 dilation=2 groups=4";
const std::string kStrided = "conv_backward_filter float n=8 c=3 h=32 w=32 k=16 r=5 s=5 stride=2 pad=2";

// A real log of one PyTorch training step, with each `from` replaced by its `to`.
std::string sample(const std::string& name, const std::vector<std::pair<std::string, std::string>>& changes = {}) {
  std::string log = readTextFile(GPUCONFORM_LOGS "/" + name + ".log");
  for (const auto& [from, to] : changes) {
    for (auto at = log.find(from); at != std::string::npos; at = log.find(from, at + to.size())) {
      log.replace(at, from.size(), to);
    }
  }
  return log;
}

std::string imported(const std::string& log) {
  std::istringstream stream(log);
  Workload workload;
  readLog(stream, workload);
  return workload.text();
}

// As --cases reads the import.
std::vector<std::string> casesIn(const std::string& log) {
  std::vector<std::string> notes;
  std::vector<std::string> texts;
  for (const Case& each : readCaseFile(TemporaryFile("app.cases", imported(log)).path(), notes)) {
    texts.push_back(caseText(each));
  }
  return texts;
}

std::string matmul(std::string_view a, std::string_view b, std::string_view d) {
  return fmt::format(
      "[2026-01-01 00:00:00][cublasLt][1][Trace][cublasLtMatmul] A=0X100 Adesc=[type=R_32F {}] B=0X200 "
      "Bdesc=[type=R_32F {}] D=0X300 Ddesc=[type=R_32F {}] computeDesc=[computeType=COMPUTE_32F] beta=0\n",
      a, b, d);
}

TEST(Import, FindsTheGemmsOfCublas) {
  EXPECT_THAT(casesIn(sample("cublas")), ElementsAreArray(kGemms.begin() + 1, kGemms.end()));
}

TEST(Import, FindsTheGemmsOfCublasLt) { EXPECT_EQ(casesIn(sample("cublaslt")), kGemms); }

TEST(Import, KeepsTheTypesEpiloguesAndScalesOfMixedPrecision) {
  EXPECT_THAT(
      casesIn(sample("cublaslt-mixed")),
      ::testing::IsSupersetOf(
          {"gemm bfloat16 m=1024 n=48 k=256 trans=tn bias_axis=m", "gemm bfloat16 m=12 n=12 k=256 trans=tn batch=4",
           "gemm half m=64 n=32 k=128 bias_axis=m activation=gelu",
           "gemm e4m3 m=64 n=32 k=256 trans=tn b_type=e5m2 scale=tensor out=float",
           "gemm e4m3 m=64 n=32 k=256 trans=tn scale=vector",
           "gemm e4m3 m=256 n=384 k=512 trans=nt layout=row scale=block", "gemm int8 m=48 n=32 k=64 trans=tn"}));
  EXPECT_THAT(imported(sample("cublaslt-mixed")),
              AllOf(HasSubstr("COMPUTE_32F, FAST_ACCUM"), ::testing::Not(HasSubstr("left out"))));
}

TEST(Import, SaysWhatItDropsOfAnEpilogueAndLeavesOutUnknownTypes) {
  EXPECT_THAT(imported(sample("cublaslt-mixed", {{"GELU_BIAS", "GELU_AUX_BIAS"}, {"R_8I", "R_4F_E2M1"}})),
              AllOf(HasSubstr("AUX of the epilogue is left out"), HasSubstr("type R_4F_E2M1")));
}

TEST(Import, TakesTheTypeOfAConvolution) {
  EXPECT_THAT(casesIn(sample("cudnn-graph", {{"DATA_FLOAT", "DATA_BFLOAT16"}})),
              Contains("conv_backward_filter bfloat16 n=8 c=3 h=32 w=32 k=16 r=5 s=5 stride=2 pad=2"));
}

TEST(Import, FindsTheSameConvolutionsInBothApisOfCudnn) {
  EXPECT_THAT(casesIn(sample("cudnn-legacy")), ElementsAre(kGrouped, kStrided));
  EXPECT_THAT(casesIn(sample("cudnn-graph")), ElementsAre(kGrouped, kStrided));
}

TEST(Import, CountsCallsByLibraryAndMathMode) {
  const std::string log = sample("cublas") + sample("cublaslt") + sample("cublas") +
                          sample("cublas", {{"DEFAULT_MATH", "TF32_TENSOR_OP_MATH"}});
  EXPECT_THAT(imported(log), HasSubstr("# 2 calls (cuBLAS, CUBLAS_DEFAULT_MATH); 1 call (cuBLAS, "
                                       "CUBLAS_TF32_TENSOR_OP_MATH); 1 call (cuBLASLt, COMPUTE_32F)\n"));
}

TEST(Import, CountsACallOfTheGraphApiOnceThoughItIsLoggedThrice) {
  EXPECT_THAT(imported(sample("cudnn-graph")),
              HasSubstr(kStrided + "  # 1 call (cuDNN graph, engine 0, STRICT_NAN_PROP)\n"));
}

TEST(Import, SaysWhatItAssumedAndLeftOut) {
  EXPECT_THAT(imported(sample("cublas") + sample("cublaslt") + sample("cudnn-legacy")),
              AllOf(HasSubstr("# assumed: alpha=1 and beta=0 for cuBLAS"),
                    HasSubstr("# left out: 1 call of cudnnConvolutionBackwardData: not an op that import reads")));
}

TEST(Import, TakesTheTypeOfGemmExFromItsArguments) {
  EXPECT_THAT(casesIn(sample("cublas", {{"R_16F", "R_64F"}})), Contains("gemm double m=48 n=64 k=32"));
}

TEST(Import, FindsSyrk) {
  const std::string log = sample("cublas", {{"cublasDgemm", "cublasDsyrk"},
                                            {"transa: type=cublasOperation_t; val=CUBLAS_OP_N(0)",
                                             "uplo: val=CUBLAS_FILL_MODE_LOWER(0)\ni!  trans: val=CUBLAS_OP_N(0)"}});
  EXPECT_THAT(casesIn(log), Contains("syrk double n=50 k=37 fill=lower"));
}

TEST(Import, KeepsTheWorstAlignment) {
  EXPECT_THAT(casesIn(sample("cublas", {{"7fed3be0a400", "7fed3be0a418"}})),
              Contains("gemm float m=9 n=17 k=33 offset=2 batch=6"));
  EXPECT_THAT(casesIn(sample("cudnn-graph", {{"7fed3be3b400", "7fed3be3b404"}})), Contains(kStrided + " offset=1"));
}

TEST(Import, KeepsTheLargestPaddingWithANote) {
  EXPECT_THAT(imported(matmul("rows=2 cols=3 ld=8", "rows=3 cols=4 ld=3", "rows=2 cols=4 ld=2")),
              AllOf(HasSubstr("gemm float m=2 n=4 k=3 ld_pad=6 "), HasSubstr("ld_pad is the largest")));
}

TEST(Import, TurnsRowMajorMatricesIntoColumnMajorOnes) {
  const std::string a = "rows=2 cols=3 ld=3 order=ORDER_ROW";
  EXPECT_THAT(casesIn(matmul(a, "rows=3 cols=4 ld=3", "rows=2 cols=4 ld=2") +
                      matmul(a, "rows=3 cols=4 ld=4 order=ORDER_ROW", "rows=2 cols=4 ld=4 order=ORDER_ROW")),
              ElementsAre("gemm float m=2 n=4 k=3 trans=tn", "gemm float m=4 n=2 k=3"));
}

TEST(Import, SeesNhwcInTheStrides) {
  const std::string log = sample(
      "cudnn-graph",
      {{"[3072,1024,32,1]", "[3072,1,96,3]"}, {"[4096,256,16,1]", "[4096,1,256,16]"}, {"[75,25,5,1]", "[75,1,15,3]"}});
  EXPECT_THAT(casesIn(log), Contains(kStrided + " layout=nhwc"));
}

TEST(Import, LeavesOutPaddingThatIsNotSymmetric) {
  EXPECT_THAT(imported(sample("cudnn-graph", {{"upperPadA: type=int; val=[2,2]", "upperPadA: type=int; val=[2,3]"}})),
              HasSubstr("2 calls of cudnnBackendExecute: its padding is not symmetric"));
}

TEST(Import, LeavesOutACallThatIsCutShort) {
  const std::string log = sample("cublas");
  EXPECT_THAT(imported(log.substr(0, log.find("ldc: type=int; val=10") + 20)),
              "# left out: 1 call of cublasSgemm_v2: its record is cut short\n");
}

TEST(Import, SaysSoIfCallsShareALine) {
  EXPECT_THAT(imported(sample("cublaslt", {{"\n", "\r"}})), HasSubstr("more calls follow on its line"));
}

TEST(Import, IgnoresCrlfPrefixesAndOtherOutputOfAnyLength) {
  for (const char* name : {"cublas", "cublaslt", "cudnn-legacy", "cudnn-graph"}) {
    const std::string noisy = std::string(100'000, 'x') + "\n" + sample(name, {{"\n", "\r\nloss 0.5\r\n[rank0]: "}});
    EXPECT_EQ(imported(noisy), imported(sample(name))) << name;
  }
}

TEST(Import, RefusesWhatIsNoLog) {
  EXPECT_THAT([] { imported("\x1F\x8B\x08"); }, isRefusedWith("zcat FILE | gpuconform import -"));
  EXPECT_THAT([] { imported("loss 0.5\n"); }, isRefusedWith("holds no call"));
}

}  // namespace
}  // namespace gpuconform
