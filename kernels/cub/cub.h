#pragma once

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

/// Reductions and scans: over one array, and over segments.
void addCubSubjects(Subjects& subjects);

}  // namespace gpuconform
