#include "gpuconform/kernels/cusparse/cusparse.h"

#include "gpuconform/kernels/cusparse/spgemm.h"
#include "gpuconform/kernels/cusparse/spmm.h"
#include "gpuconform/kernels/cusparse/spmv.h"

namespace gpuconform {
namespace {

using cusparse::IndexFormat;
using cusparse::ProductMethod;

enum class Promise : std::uint8_t { kNone, kRepeatsUnlessTransposed };

// One subject for each index format.
template <class Op, class Algorithm>
void add(Subjects& subjects, const std::string& name, Algorithm algorithm, Promise promise = Promise::kNone) {
  const auto addWith = [&](const std::string& suffix, IndexFormat format) {
    subjects.addVariants<Op>(name + suffix, [=]<class T>(const Op& op, T) {
      const bool repeats = promise == Promise::kRepeatsUnlessTransposed && !op.transposesA();
      const auto run = [=](const Call<Op, T>& call) { cusparse::multiply(call, algorithm, format); };
      return std::vector<Variant<Op, T>>{{"", {.repeatable = repeats, .atomics = !repeats}, run}};
    });
  };
  addWith("", {});
  addWith("_i64", {.is64Bit = true});
  addWith("_base1", {.base = 1});
}

}  // namespace

void addCusparseSubjects(Subjects& subjects) {
  add<Spmv>(subjects, "cusparse", CUSPARSE_SPMV_ALG_DEFAULT);
  add<Spmv>(subjects, "cusparse_alg1", CUSPARSE_SPMV_CSR_ALG1);
  add<Spmv>(subjects, "cusparse_alg2", CUSPARSE_SPMV_CSR_ALG2, Promise::kRepeatsUnlessTransposed);

  add<Spmm>(subjects, "cusparse", CUSPARSE_SPMM_ALG_DEFAULT);
  add<Spmm>(subjects, "cusparse_alg1", CUSPARSE_SPMM_CSR_ALG1);
  add<Spmm>(subjects, "cusparse_alg2", CUSPARSE_SPMM_CSR_ALG2);
  add<Spmm>(subjects, "cusparse_alg3", CUSPARSE_SPMM_CSR_ALG3, Promise::kRepeatsUnlessTransposed);

  add<Spgemm>(subjects, "cusparse", ProductMethod{CUSPARSE_SPGEMM_DEFAULT});
  add<Spgemm>(subjects, "cusparse_alg1", ProductMethod{CUSPARSE_SPGEMM_ALG1});
  add<Spgemm>(subjects, "cusparse_alg2", ProductMethod{CUSPARSE_SPGEMM_ALG2});
  add<Spgemm>(subjects, "cusparse_alg3", ProductMethod{CUSPARSE_SPGEMM_ALG3});
  add<Spgemm>(subjects, "cusparse_reuse", ProductMethod{CUSPARSE_SPGEMM_DEFAULT, true});

  subjects.addLibrary([] {
    return loadedLibrary("cusparse", versionFrom(cusparseGetProperty),
                         reinterpret_cast<const void*>(cusparseGetProperty));
  });
}

}  // namespace gpuconform
