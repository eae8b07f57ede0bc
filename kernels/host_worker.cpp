#include "gpuconform/worker/serve.h"
#include "kernels/openblas/openblas.h"
#include "kernels/thrust/thrust.h"

int main() {
  gpuconform::Subjects subjects;
  gpuconform::addOpenblasSubjects(subjects);
  gpuconform::addThrustSubjects(subjects, "thrust_host");
  subjects.declareThreadSafe();
  return gpuconform::serve(subjects);
}
