#pragma once

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

/// Each algorithm of cudnnConvolutionBackwardFilter, under FMA and default math.
void addCudnnSubjects(Subjects& subjects);

/// Each engine of the graph API, as a variant.
void addCudnnGraphSubjects(Subjects& subjects);

}  // namespace gpuconform
