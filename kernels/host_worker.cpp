#include "gpuconform/kernels/openblas/openblas.h"
#include "gpuconform/kernels/thrust/thrust.h"
#include "gpuconform/worker/serve.h"

int main() {
  gpuconform::Subjects subjects;
  gpuconform::addOpenblasSubjects(subjects);
  gpuconform::addThrustSubjects(subjects, "thrust_host");
  return gpuconform::serve(subjects);
}
