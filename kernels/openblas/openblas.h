#pragma once

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

void addOpenblasSubjects(Subjects& subjects);

}  // namespace gpuconform
