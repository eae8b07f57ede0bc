#include "src/cli/logs/blas_storage.h"
#include "src/cli/logs/formats.h"

namespace gpuconform {
namespace {

// An operand in column-major terms, where a row-major matrix is the transpose.
struct Matrix {
  StoredMatrix stored;
  bool transposed;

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
          isRowMajor != (operation != "OP_N")};
}

}  // namespace

void importCublasLt(const LogEntry& call, Workload& workload) {
  expect(call.name.ends_with("Matmul"), kOtherOp);
  Gemm gemm;
  gemm.beta = call["beta"].real();
  gemm.precision =
      precisionOfTypes({call["Adesc"]["type"].value, call["Bdesc"]["type"].value, call["Ddesc"]["type"].value});
  const LogEntry& compute = call["computeDesc"];
  Matrix a = matrixOf(call, "A", compute.valueOr("transa", "OP_N"));
  Matrix b = matrixOf(call, "B", compute.valueOr("transb", "OP_N"));
  const Matrix result = matrixOf(call, "D", "OP_N");
  if (result.transposed) {  // D' = B'A'
    std::swap(a, b);
    a.transposed = !a.transposed;
    b.transposed = !b.transposed;
  }
  gemm.m = result.stored.rows;
  gemm.n = result.stored.columns;
  gemm.k = a.columns();
  expect(a.rows() == gemm.m && b.rows() == gemm.k && b.columns() == gemm.n, "its shapes do not match");
  gemm.trans = transposesOf(a.transposed, b.transposed);
  if (const LogEntry* batch = call["Ddesc"].find("batchCount")) gemm.batch = batch->size();

  ImportedCall imported{gemm, "cuBLASLt, " + compute["computeType"].value};
  adoptStorage(imported, {a.stored, b.stored, result.stored});
  if (const LogEntry* epilogue = compute.find("epilogue")) imported.notes.insert(epilogue->value + " is left out");
  workload.add(imported);
  workload.assume("alpha=1 for cuBLASLt, which does not log it");
}

}  // namespace gpuconform
