#include <fmt/format.h>

#include "src/cli/logs/blas_storage.h"
#include "src/cli/logs/formats.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

// An operand in column-major terms, where a row-major matrix is the transpose.
struct Matrix {
  StoredMatrix stored;
  bool transposed;
  Precision type;
  std::string scaleMode = {};  // empty without a scale

  [[nodiscard]] Index rows() const { return transposed ? stored.columns : stored.rows; }
  [[nodiscard]] Index columns() const { return transposed ? stored.rows : stored.columns; }
};

Matrix matrixOf(const LogEntry& call, const std::string& name, std::string_view operation) {
  const LogEntry& layout = call[name + "desc"];
  const std::string order = layout.valueOr("order", "ORDER_COL");
  const bool isRowMajor = order.ends_with("ROW");
  expect(isRowMajor || order.ends_with("COL"), "a tiled layout");
  const LogEntry* stride = layout.find("stridedBatchOffset");
  return {{layout[isRowMajor ? "cols" : "rows"].size(), layout[isRowMajor ? "rows" : "cols"].size(),
           layout["ld"].size(), stride != nullptr ? stride->size() : 0, call[name].value},
          isRowMajor != (operation != "OP_N"),
          typeNamed(layout["type"].value)};
}

std::string scaleModeOf(const LogEntry& compute, const std::string& name) {
  return compute.find(name + "ScalePointer") == nullptr ? "" : compute.valueOr(name + "ScaleMode", "SCALAR_32F");
}

// One of the gradient epilogues has no case.
void adoptEpilogue(const std::string& epilogue, ImportedCall& call) {
  Gemm& gemm = std::get<Gemm>(call.anyCase);
  for (const std::string_view part : split(epilogue, '_')) {
    if (part == "BIAS") {
      gemm.biasAxis = BiasAxis::kM;
    } else if (part == "RELU" || part == "GELU") {
      gemm.activation = parseName<Activation>(part, "activation");
    } else if (part != "EPILOGUE" && part != "DEFAULT") {
      call.notes.insert(fmt::format("{} of the epilogue is left out", part));
    }
  }
}

// A case has its blocks of 128 x 128 in B. Where the call has them in A, the case is its row-major form.
void adoptScales(const std::string& ofA, const std::string& ofB, ImportedCall& call) {
  Gemm& gemm = std::get<Gemm>(call.anyCase);
  const auto eitherIs = [&](std::string_view mode) { return ofA.ends_with(mode) || ofB.ends_with(mode); };
  if (eitherIs("SCALAR_32F")) gemm.scale = Scale::kTensor;
  if (eitherIs("OUTER_VEC_32F")) gemm.scale = Scale::kVector;
  if (eitherIs("VEC128_32F")) gemm.scale = Scale::kBlock;
  if (ofA.ends_with("BLK128x128_32F")) gemm = gemm.inOtherLayout();
  const bool isAsInCall = gemm.scale == Scale::kBlock ? eitherIs("BLK128x128_32F")
                                                      : ofA == ofB && (ofA.empty() || gemm.scale != Scale::kNone);
  if (!isAsInCall) call.notes.insert("its scales are laid out unlike the call's");
}

}  // namespace

void importCublasLt(const LogEntry& call, Workload& workload) {
  expect(call.name.ends_with("Matmul"), kOtherOp);
  Gemm gemm;
  gemm.beta = call["beta"].real();
  const LogEntry& compute = call["computeDesc"];
  Matrix a = matrixOf(call, "A", compute.valueOr("transa", "OP_N"));
  Matrix b = matrixOf(call, "B", compute.valueOr("transb", "OP_N"));
  a.scaleMode = scaleModeOf(compute, "a");
  b.scaleMode = scaleModeOf(compute, "b");
  const Matrix result = matrixOf(call, "D", "OP_N");
  if (result.transposed) {  // D' = B'A'
    std::swap(a, b);
    a.transposed = !a.transposed;
    b.transposed = !b.transposed;
  }
  gemm.precision = a.type;
  gemm.bType = b.type;
  gemm.out = result.type;
  gemm.m = result.stored.rows;
  gemm.n = result.stored.columns;
  gemm.k = a.columns();
  expect(a.rows() == gemm.m && b.rows() == gemm.k && b.columns() == gemm.n, "its shapes do not match");
  gemm.trans = transposesOf(a.transposed, b.transposed);
  if (const LogEntry* batch = call["Ddesc"].find("batchCount")) gemm.batch = batch->size();

  ImportedCall imported{gemm, "cuBLASLt, " + compute["computeType"].value};
  adoptStorage(imported, {a.stored, b.stored, result.stored});
  if (compute.valueOr("fastAccumulationFlag", "0") != "0") imported.mode += ", FAST_ACCUM";
  adoptEpilogue(compute.valueOr("epilogue", "DEFAULT"), imported);
  adoptScales(a.scaleMode, b.scaleMode, imported);
  if (compute.find("dScalePointer") != nullptr) imported.notes.insert("the scale of the output is left out");
  workload.add(imported);
  workload.assume("alpha=1 for cuBLASLt, which does not log it");
}

}  // namespace gpuconform
