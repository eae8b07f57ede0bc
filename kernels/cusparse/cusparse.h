#pragma once

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

void addCusparseSubjects(Subjects& subjects);

}  // namespace gpuconform
