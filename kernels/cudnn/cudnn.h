#pragma once

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

/// Each algorithm of the three convolutions, under FMA and default math.
void addCudnnSubjects(Subjects& subjects);

/// Each engine of the graph API, as a variant.
void addCudnnGraphSubjects(Subjects& subjects);

void addCudnnSoftmaxSubjects(Subjects& subjects);

/// The norms and attention, through the graphs that cudnn-frontend builds.
void addCudnnFrontendSubjects(Subjects& subjects);

}  // namespace gpuconform
