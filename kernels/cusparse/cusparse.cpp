#include "kernels/cusparse/cusparse.h"

#include <algorithm>

#include "kernels/cusparse/spgemm.h"
#include "kernels/cusparse/spmm.h"
#include "kernels/cusparse/spmv.h"

namespace gpuconform {
namespace {

using cusparse::Handover;
using cusparse::IndexFormat;
using cusparse::ProductMethod;
using cusparse::Storage;

enum class Promise : std::uint8_t { kNone, kRepeatsUnlessTransposed, kRepeats };

void expectSupportedSizes(const Operands& operands) {
  const bool hasZeroSize =
      std::ranges::any_of(operands, [](const Operand& each) { return std::ranges::count(each.layout.shape, 0) > 0; });
  if (hasZeroSize && loadedVersion(cusparseGetProperty) < Version{12, 6, 3}) {
    throw Unsupported("a size of 0 needs cuSPARSE 12.6.3, of CUDA Toolkit 13.0 Update 1");
  }
}

template <class Op, class Algorithm>
Variant<Op> variantOf(const Op& op, Algorithm algorithm, Promise promise, const Handover& way) {
  expectSupportedSizes(op.operands());
  // The promise is for CSR as it is stored. In CSC, either the flag or the storage is a transpose.
  const bool transposes = op.transposesA() || way.storage == Storage::kCsc;
  const bool repeats = promise == Promise::kRepeats || (promise == Promise::kRepeatsUnlessTransposed && !transposes);
  // Indices are converted on the default stream, and SpGEMM waits for the size of its result.
  const Traits traits{.repeatable = repeats,
                      .atomics = !repeats,
                      .takesStream = way.format.isOurs(),
                      .capturable = way.format.isOurs() && !std::is_same_v<Op, Spgemm>};
  return {"", traits, [=](const UntypedCall<Op>& call) { cusparse::multiply(call, algorithm, way); }};
}

std::vector<cusparseSpMVAlg_t> algorithmsForCoo(const Spmv& /*op*/) {
  return {CUSPARSE_SPMV_ALG_DEFAULT, CUSPARSE_SPMV_COO_ALG1, CUSPARSE_SPMV_COO_ALG2};
}

std::vector<cusparseSpMMAlg_t> algorithmsForCoo(const Spmm& /*op*/) {
  return {CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_COO_ALG1, CUSPARSE_SPMM_COO_ALG2, CUSPARSE_SPMM_COO_ALG3,
          CUSPARSE_SPMM_COO_ALG4};
}

bool takesCsrOnly(cusparseSpMVAlg_t /*algorithm*/) { return false; }
bool takesCsrOnly(cusparseSpMMAlg_t algorithm) { return algorithm == CUSPARSE_SPMM_CSR_ALG3; }

// COO has algorithms of its own, which go with the subject that names none.
template <class Op, class Algorithm>
Variant<Op> tuned(const Op& op, Algorithm algorithm, Promise promise, Options& options) {
  const auto ofCoo = algorithmsForCoo(op);
  const auto nameOfStorage = [](std::size_t place) { return std::string(nameOf(static_cast<Storage>(place))); };
  const std::size_t storages = takesCsrOnly(algorithm) ? 1 : (algorithm == ofCoo[0] ? 3 : 2);
  Handover way{.storage = static_cast<Storage>(options.variant(storages, nameOfStorage))};
  if (way.storage == Storage::kCoo)
    algorithm = ofCoo[options.choose("alg", ofCoo.size(), [](std::size_t place) { return std::to_string(place); })];
  way.preprocesses = options.flag("preprocess");
  way.turnsB = std::is_same_v<Op, Spmm> && !takesCsrOnly(algorithm) && options.flag("turned_b");
  return variantOf(op, algorithm, promise, way);
}

Variant<Spgemm> tuned(const Spgemm& op, ProductMethod method, Promise promise, Options& options) {
  if (method.algorithm == CUSPARSE_SPGEMM_ALG3)
    method.shareAtOnce = static_cast<float>(options.number("percent_at_once", {20, 100, 1, 3, 7, 33, 50, 99})) / 100;
  return variantOf(op, method, promise, {});
}

template <class Op, class Algorithm>
void add(Subjects& subjects, const std::string& name, Algorithm algorithm, Promise promise = Promise::kNone,
         IndexFormat format = {}) {
  // SpGEMM has no float sums of narrow inputs, and the format of the indices has no bearing on the type of the values.
  const bool takesNarrowTypes = !std::is_same_v<Op, Spgemm> && format.isOurs();
  const auto list = [=](const Op& op) { return std::vector{variantOf(op, algorithm, promise, {format})}; };
  subjects.addUntypedVariants<Op>(name, takesNarrowTypes ? kWideTypes + kTypesOf16Bits : kWideTypes, list,
                                  {Feature::kOut});
  if (!format.isOurs()) return;
  subjects.addOptions<Op>(name, [=](const Op& op) -> Tuner<Op> {
    return [=](Options& options) { return tuned(op, algorithm, promise, options); };
  });
}

template <class Op, class Algorithm>
void addInEachFormat(Subjects& subjects, const std::string& name, Algorithm algorithm,
                     Promise promise = Promise::kNone) {
  add<Op>(subjects, name, algorithm, promise);
  add<Op>(subjects, name + "_i64", algorithm, promise, {.is64Bit = true});
  add<Op>(subjects, name + "_base1", algorithm, promise, {.base = 1});
}

}  // namespace

void addCusparseSubjects(Subjects& subjects) {
  add<Spmv>(subjects, "cusparse", CUSPARSE_SPMV_ALG_DEFAULT);
  addInEachFormat<Spmv>(subjects, "cusparse_alg1", CUSPARSE_SPMV_CSR_ALG1);
  addInEachFormat<Spmv>(subjects, "cusparse_alg2", CUSPARSE_SPMV_CSR_ALG2, Promise::kRepeatsUnlessTransposed);

  add<Spmm>(subjects, "cusparse", CUSPARSE_SPMM_ALG_DEFAULT);
  addInEachFormat<Spmm>(subjects, "cusparse_alg1", CUSPARSE_SPMM_CSR_ALG1);
  addInEachFormat<Spmm>(subjects, "cusparse_alg2", CUSPARSE_SPMM_CSR_ALG2);
  addInEachFormat<Spmm>(subjects, "cusparse_alg3", CUSPARSE_SPMM_CSR_ALG3, Promise::kRepeatsUnlessTransposed);

  add<Spgemm>(subjects, "cusparse", ProductMethod{CUSPARSE_SPGEMM_DEFAULT}, Promise::kRepeats);
  addInEachFormat<Spgemm>(subjects, "cusparse_alg1", ProductMethod{CUSPARSE_SPGEMM_ALG1}, Promise::kRepeats);
  addInEachFormat<Spgemm>(subjects, "cusparse_alg2", ProductMethod{CUSPARSE_SPGEMM_ALG2}, Promise::kRepeats);
  addInEachFormat<Spgemm>(subjects, "cusparse_alg3", ProductMethod{CUSPARSE_SPGEMM_ALG3}, Promise::kRepeats);
  addInEachFormat<Spgemm>(subjects, "cusparse_reuse", ProductMethod{CUSPARSE_SPGEMM_DEFAULT, true});
  add<Spgemm>(subjects, "cusparse_reuse_deterministic", ProductMethod{CUSPARSE_SPGEMM_CSR_ALG_DETERMINITIC, true},
              Promise::kRepeats);

  subjects.addLibrary([] {
    return loadedLibrary("cusparse", versionFrom(cusparseGetProperty),
                         reinterpret_cast<const void*>(cusparseGetProperty));
  });
}

}  // namespace gpuconform
