#pragma once

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

void addCublasSubjects(Subjects& subjects);
void addCublasExSubjects(Subjects& subjects);
void addCublasLtSubjects(Subjects& subjects);

}  // namespace gpuconform
