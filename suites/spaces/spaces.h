#pragma once

#include "fixtures/covering/space.h"

namespace gpuconform {

inline constexpr Index kLargeMatrixSize = 512;

// What a kernel of each op may branch on. The default and full tiers cover the combinations.

Space gemmSpace(View view);
Space syrkSpace(View view);
Space spmvSpace(View view);
Space spmmSpace(View view);
Space spgemmSpace(View view);
Space convBackwardFilterSpace(View view);
Space modulusSpace(View view);
Space intDivideSpace(View view);

}  // namespace gpuconform
