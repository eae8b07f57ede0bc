#include "src/cli/logs/blas_storage.h"

#include <algorithm>

#include "src/cli/logs/log_entry.h"

namespace gpuconform {

void adoptStorage(ImportedCall& call, std::initializer_list<StoredMatrix> matrices) {
  std::set<Index> pads;
  std::set<Index> gaps;
  std::vector<std::string> addresses;
  for (const StoredMatrix& matrix : matrices) {
    expect(matrix.leadingDimension >= matrix.rows, "a leading dimension is too small");
    pads.insert(std::max<Index>(matrix.leadingDimension - leadingDimension(matrix.rows, 0), 0));
    gaps.insert(matrix.batchStride - checkedProduct(matrix.leadingDimension, matrix.columns));
    addresses.push_back(matrix.address);
  }
  const auto setStorage = [&](auto& op) {
    op.ldPad = *pads.rbegin();
    op.offset = offsetLike(addresses, op.precision);
  };
  if (pads.size() > 1) call.notes.insert("ld_pad is the largest of the operands' paddings");
  if (auto* syrk = std::get_if<Syrk>(&call.anyCase)) return setStorage(*syrk);

  auto& gemm = std::get<Gemm>(call.anyCase);
  setStorage(gemm);
  if (gemm.batch == 1) return;
  gemm.batchGap = std::max<Index>(*gaps.rbegin(), 0);
  if (*gaps.begin() < 0) {
    call.notes.insert("the batch is stored matrix after matrix, unlike the call's");
  } else if (gaps.size() > 1) {
    call.notes.insert("batch_gap is the largest of the operands' gaps");
  }
}

}  // namespace gpuconform
