#include "gpuconform/worker/serve.h"
#include "kernels/openblas/openblas.h"
#include "kernels/thrust/thrust.h"
#include "src/support/storage.h"

int main() {
  gpuconform::keepFreedHeap();
  gpuconform::Subjects subjects;
  gpuconform::addOpenblasSubjects(subjects);
  gpuconform::addThrustSubjects(subjects, "thrust_host");
  subjects.declareThreadSafe();
  return gpuconform::serve(subjects);
}
