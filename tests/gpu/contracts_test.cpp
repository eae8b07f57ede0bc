// What the subjects declare, and how they take a library's answers. This needs no GPU.

#include <gmock/gmock.h>

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "kernels/cublas/cublas.h"
#include "kernels/cudnn/cudnn.h"
#include "kernels/cudnn/handle.h"
#include "kernels/cusparse/cusparse.h"
#include "stand_in_libraries.h"

namespace gpuconform {
namespace {

using stand_in::libraries;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string kConv3 = "conv_backward_filter float n=2 c=4 h=9 w=8 k=6 r=3 s=3";
const std::string kConv5 = "conv_backward_filter float n=2 c=4 h=9 w=8 k=6 r=5 s=5";

constexpr std::array kSignsOfDamage = {CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDA_DRIVER,
                                       CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDART,
                                       CUDNN_STATUS_NOT_SUPPORTED_RUNTIME_PREREQUISITE_MISSING,
                                       CUDNN_STATUS_NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE,
                                       CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH,
                                       CUDNN_STATUS_INTERNAL_ERROR,
                                       CUDNN_STATUS_INTERNAL_ERROR_COMPILATION_FAILED};

std::vector<Subjects::Runnable> variantsOf(const std::string& subject, const std::string& text) {
  Subjects subjects;
  for (const auto add : {addCublasSubjects, addCublasExSubjects, addCublasLtSubjects, addCusparseSubjects,
                         addCudnnSubjects, addCudnnGraphSubjects}) {
    add(subjects);
  }
  const Case anyCase = parseCase(text);
  for (const Subjects::Entry& entry : subjects.entries()) {
    if (entry.name == subject && entry.op == opNameOf(anyCase) && entry.precision == precisionOf(anyCase)) {
      return entry.list(anyCase);
    }
  }
  throw std::logic_error("no subject " + subject);
}

Traits traitsOf(const std::string& subject, const std::string& text) { return variantsOf(subject, text).at(0).traits; }
Subjects::Runnable engine(int number, const std::string& text = kConv3) {
  return variantsOf("cudnn_graph", text).at(number);
}

std::string outcomeOf(const std::function<void()>& step) try {
  step();
  return "ok";
} catch (const Unsupported&) {
  return "unsupported";
} catch (const std::runtime_error& error) {
  return std::string("fail: ") + error.what();
}

std::string outcomeOfListing(const std::string& subject, const std::string& text) {
  return outcomeOf([&] { variantsOf(subject, text); });
}

class Contract : public testing::Test {
  void TearDown() override { libraries = {}; }
};

TEST_F(Contract, CublasLtPromisesNothingForEmptyMatrices) {
  for (const std::string sizes : {"m=0 n=0 k=1 alpha=0 ld_pad=1", "m=0 n=4 k=3", "m=4 n=0 k=3", "m=4 n=3 k=0"}) {
    EXPECT_EQ(outcomeOfListing("cublaslt", "gemm double " + sizes), "unsupported") << sizes;
    EXPECT_EQ(outcomeOfListing("cublaslt_tf32", "gemm float " + sizes), "unsupported") << sizes;
  }
}

TEST_F(Contract, EmulationHasAClassOfItsOwn) {
  EXPECT_EQ(traitsOf("cublas_bf16x9", "gemm float m=2 n=2 k=2").arithmetic, Arithmetic::kEmulated);
  EXPECT_EQ(traitsOf("cublas_fp64_emulated", "syrk double n=2 k=2").arithmetic, Arithmetic::kEmulated);
}

TEST_F(Contract, GemmExHasTheClassOfItsMathModeAndComputeType) {
  const std::string text = "gemm half m=2 n=2 k=2";
  EXPECT_EQ(traitsOf("cublas_ex", text).arithmetic, Arithmetic::kIeee);
  EXPECT_EQ(traitsOf("cublas_ex_reduced", text).arithmetic, Arithmetic::kNarrowPartials);
  EXPECT_EQ(traitsOf("cublas_ex_16f", text).arithmetic, Arithmetic::kNarrowSum);
}

TEST_F(Contract, SpgemmRepeatsButForTheDefaultOfReuse) {
  const std::string text = "spgemm float m=4 k=4 n=4 trans=t";
  for (const char* subject :
       {"cusparse", "cusparse_alg1", "cusparse_alg2_i64", "cusparse_alg3_base1", "cusparse_reuse_deterministic"}) {
    EXPECT_TRUE(traitsOf(subject, text).repeatable) << subject;
  }
  EXPECT_FALSE(traitsOf("cusparse_reuse", text).repeatable);
}

TEST_F(Contract, SparseSizesOfZeroNeedToolkit13Update1) {
  for (const char* text :
       {"spmv float m=0 k=3", "spmv float m=3 k=0", "spmm float m=3 k=3 n=0", "spgemm float m=3 k=3 n=0"}) {
    libraries.cusparseVersion = {12, 6, 2};
    EXPECT_EQ(outcomeOfListing("cusparse", text), "unsupported") << text;
    libraries.cusparseVersion = {12, 6, 3};
    EXPECT_EQ(outcomeOfListing("cusparse", text), "ok") << text;
  }
}

TEST_F(Contract, AnOlderCusparseStillTakesAMatrixWithoutEntries) {
  libraries.cusparseVersion = {12, 5, 10};
  EXPECT_EQ(outcomeOfListing("cusparse", "spmv float m=3 k=3 density=0"), "ok");
}

TEST_F(Contract, CudnnMayRefuseACase) {
  libraries.ofWorkspaceQuery = libraries.ofGraph = CUDNN_STATUS_NOT_SUPPORTED_SHAPE;
  EXPECT_EQ(outcomeOfListing("cudnn_algo1", kConv3), "unsupported");
  EXPECT_EQ(outcomeOfListing("cudnn_graph", kConv3), "unsupported");
}

TEST_F(Contract, LegacyCudnnGetsNoFilterPastItsLimit) {
  EXPECT_EQ(outcomeOfListing("cudnn_algo1", "conv_backward_filter float n=1 c=46340 h=1 w=1 k=46340 r=1 s=1"), "ok");
  EXPECT_EQ(outcomeOfListing("cudnn_algo1", "conv_backward_filter float n=1 c=46341 h=1 w=1 k=46341 r=1 s=1"),
            "unsupported");
}

TEST_F(Contract, AnEngineThatRefusesIsLeftOut) {
  libraries.engines = {{.ofPlan = CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH}, {}};
  EXPECT_EQ(engine(0).name, "engine1");
}

TEST_F(Contract, ABrokenCudnnFails) {
  for (const cudnnStatus_t status : kSignsOfDamage) {
    libraries.ofWorkspaceQuery = libraries.ofGraph = status;
    EXPECT_THAT(outcomeOfListing("cudnn_algo1", kConv3), StartsWith("fail: CUDNN_STATUS_")) << status;
    EXPECT_THAT(outcomeOfListing("cudnn_graph", kConv3), StartsWith("fail: CUDNN_STATUS_")) << status;
  }
}

TEST_F(Contract, ABrokenEngineFailsAlone) {
  CallFrame frame{std::vector<DeviceOperand>(3), {}};
  for (const cudnnStatus_t status : kSignsOfDamage) {
    libraries.engines = {{.ofPlan = status}, {}};
    EXPECT_THAT(outcomeOf([&] { engine(0).run(parseCase(kConv3), frame); }),
                HasSubstr(std::string("fail: ") + cudnnGetErrorString(status)));
    EXPECT_EQ(engine(1).name, "engine1");
  }
}

TEST_F(Contract, ACudnnThatRefusesToStartFails) {
  libraries.ofCreate = CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH;
  EXPECT_THAT(outcomeOf(cudnn::createHandle), StartsWith("fail: CUDNN_STATUS_"));
}

TEST_F(Contract, AMissingSubLibraryIsNamed) {
  libraries.missingFile = "libcudnn_heuristic.so.9";
  EXPECT_THAT(outcomeOf(cudnn::createHandle), StartsWith("fail: cuDNN cannot load libcudnn_heuristic.so.9"));
}

TEST_F(Contract, Engines4And17AreJudgedAsTransformsWithARemark) {
  EXPECT_EQ(engine(4).traits.arithmetic, Arithmetic::kFft);
  EXPECT_EQ(engine(17).traits.arithmetic, Arithmetic::kWinograd3);
  EXPECT_EQ(engine(17, kConv5).traits.arithmetic, Arithmetic::kWinograd5);
  EXPECT_THAT(engine(17).remark, HasSubstr("numerical notes"));
  EXPECT_THAT(engine(16).remark, IsEmpty());
}

TEST_F(Contract, InOtherReleasesTheyAreHeldToTheirNotes) {
  for (const Version version : {Version{9, 13, 1}, Version{9, 20, 0}}) {
    libraries.cudnnVersion = version;
    EXPECT_EQ(engine(4).traits.arithmetic, Arithmetic::kIeee);
    EXPECT_THAT(engine(17).remark, IsEmpty());
  }
}

TEST_F(Contract, AnEngineWithANoteIsAnotherEngine) {
  libraries.engines[4].notes = {CUDNN_NUMERICAL_NOTE_TENSOR_CORE};
  EXPECT_EQ(engine(4).traits.arithmetic, Arithmetic::kTf32);
}

TEST_F(Contract, DefaultMathAndTensorCoresAllowTf32InWinograd) {
  libraries.engines = {{{CUDNN_NUMERICAL_NOTE_WINOGRAD, CUDNN_NUMERICAL_NOTE_TENSOR_CORE}}};
  EXPECT_EQ(engine(0).traits.arithmetic, Arithmetic::kWinograd3Tf32);
  EXPECT_EQ(traitsOf("cudnn_winograd_default_math", kConv5).arithmetic, Arithmetic::kWinograd5Tf32);
  EXPECT_EQ(traitsOf("cudnn_winograd", kConv5).arithmetic, Arithmetic::kWinograd5);
}

TEST_F(Contract, OnlyAnEngineWithTheNoteMustPropagateNan) {
  libraries.engines = {{{CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP}}, {}};
  EXPECT_FALSE(engine(0).traits.mayLoseNan);
  EXPECT_TRUE(engine(1).traits.mayLoseNan);
}

}  // namespace
}  // namespace gpuconform
