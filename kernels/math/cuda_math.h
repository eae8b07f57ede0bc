#pragma once

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

/// CUDA's math functions, and its intrinsics.
void addCudaMathSubjects(Subjects& subjects);

}  // namespace gpuconform
