#pragma once

#include "fixtures/covering/space.h"

namespace gpuconform {

inline constexpr Index kLargeMatrixSize = 512;

// What a kernel of each op may branch on. The default and full tiers cover the combinations.

Space gemmSpace(View view, Precision type);
Space syrkSpace(View view, Precision type);
Space spmvSpace(View view, Precision type);
Space spmmSpace(View view, Precision type);
Space spgemmSpace(View view, Precision type);
Space convBackwardFilterSpace(View view, Precision type);
Space modulusSpace(View view, Precision type);
Space intDivideSpace(View view, Precision type);
Space convForwardSpace(View view, Precision type);
Space convBackwardDataSpace(View view, Precision type);
Space reduceSpace(View view, Precision type);
Space scanSpace(View view, Precision type);
Space softmaxSpace(View view, Precision type);
Space layerNormSpace(View view, Precision type);
Space rmsNormSpace(View view, Precision type);
Space attentionSpace(View view, Precision type);
Space unarySpace(View view, Precision type);

}  // namespace gpuconform
