#pragma once

#include <initializer_list>
#include <string>

#include "src/cli/logs/workload.h"

namespace gpuconform {

/// A column-major operand as a call stores it.
struct StoredMatrix {
  Index rows;
  Index columns;
  Index leadingDimension;
  Index batchStride = 0;
  std::string address = {};
};

/// Sets ld_pad, offset and batch_gap of a gemm or syrk. A case has one of each for all its operands, so it takes the
/// largest, with a note where the operands differ.
void adoptStorage(ImportedCall& call, std::initializer_list<StoredMatrix> matrices);

}  // namespace gpuconform
