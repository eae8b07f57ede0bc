#include <algorithm>

#include "gpuconform/ops/input_error.h"
#include "src/cli/logs/blas_storage.h"
#include "src/cli/logs/formats.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

// The Ex functions name their types. The others have a letter: cublasSgemm.
Precision typeOfOperand(const LogEntry& call, const char* key, char letter) {
  if (const LogEntry* type = call.find(key)) return typeNamed(type->value);
  if (letter == 'c' || letter == 'z') throw InputError("complex numbers");
  if (letter == 'h') return Precision::kHalf;
  expect(letter == 's' || letter == 'd', "the log gives no type");
  return letter == 's' ? Precision::kFloat : Precision::kDouble;
}

bool isTransposed(const LogEntry& operation) { return operation.value != "CUBLAS_OP_N"; }

// Of the operand whose logical shape is rows x columns.
StoredMatrix stored(const LogEntry& call, const std::string& name, Index rows, Index columns, bool transposed) {
  if (transposed) std::swap(rows, columns);
  const LogEntry* stride = call.find("stride" + name);
  const bool isPointerArray = call.find("batchCount") != nullptr && stride == nullptr;
  return {rows, columns, call["ld" + lowercase(name)].size(), stride != nullptr ? stride->size() : 0,
          isPointerArray ? "" : call[name].value};
}

std::string modeOf(const LogEntry& call) {
  std::string mode = "cuBLAS";
  for (const char* key : {"MathMode", "computeType"}) {
    if (const LogEntry* entry = call.find(key)) mode += ", " + entry->value;
  }
  return mode;
}

ImportedCall gemmOf(const LogEntry& call, char letter) {
  Gemm gemm;
  gemm.precision = typeOfOperand(call, "Atype", letter);
  gemm.bType = typeOfOperand(call, "Btype", letter);
  gemm.out = typeOfOperand(call, "Ctype", letter);
  gemm.m = call["m"].size();
  gemm.n = call["n"].size();
  gemm.k = call["k"].size();
  gemm.trans = transposesOf(isTransposed(call["transa"]), isTransposed(call["transb"]));
  if (const LogEntry* batch = call.find("batchCount")) gemm.batch = batch->size();
  ImportedCall imported{gemm, modeOf(call)};
  adoptStorage(imported,
               {stored(call, "A", gemm.m, gemm.k, gemm.transposesA()),
                stored(call, "B", gemm.k, gemm.n, gemm.transposesB()), stored(call, "C", gemm.m, gemm.n, false)});
  return imported;
}

ImportedCall syrkOf(const LogEntry& call, char letter) {
  Syrk syrk;
  syrk.precision = typeOfOperand(call, "Atype", letter);
  syrk.n = call["n"].size();
  syrk.k = call["k"].size();
  syrk.trans = isTransposed(call["trans"]) ? Trans::kT : Trans::kN;
  syrk.fill = call["uplo"].value == "CUBLAS_FILL_MODE_LOWER" ? Fill::kLower : Fill::kUpper;
  ImportedCall imported{syrk, modeOf(call)};
  adoptStorage(imported,
               {stored(call, "A", syrk.n, syrk.k, syrk.transposesA()), stored(call, "C", syrk.n, syrk.n, false)});
  return imported;
}

}  // namespace

void importCublas(const LogEntry& call, Workload& workload) {
  // "cublasSgemm_v2_64" is "sgemm".
  const std::string name = lowercase(call.name.substr(0, call.name.find('_'))).substr(std::size("cublas") - 1);
  const auto isOneOf = [&](const Names& ops) {
    return std::ranges::any_of(ops,
                               [&](std::string_view op) { return name.ends_with(op) && name.size() <= op.size() + 1; });
  };
  const bool isSyrk = isOneOf({"syrk"});
  expect(isSyrk ||
             isOneOf({"gemm", "gemmex", "gemmbatched", "gemmbatchedex", "gemmstridedbatched", "gemmstridedbatchedex"}),
         kOtherOp);
  workload.add((isSyrk ? syrkOf : gemmOf)(call, name[0]));
  workload.assume("alpha=1 and beta=0 for cuBLAS, which logs neither");
}

}  // namespace gpuconform
