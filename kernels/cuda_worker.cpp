#include "gpuconform/kernels/cuda/cuda_device.h"
#include "gpuconform/worker/serve.h"
#include "kernels/cub/cub.h"
#include "kernels/cublas/cublas.h"
#include "kernels/cudnn/cudnn.h"
#include "kernels/cusparse/cusparse.h"
#include "kernels/math/cuda_math.h"
#include "kernels/thrust/thrust.h"
#include "src/support/storage.h"

int main() {
  gpuconform::keepFreedHeap();
  gpuconform::Subjects subjects;
  gpuconform::addCublasSubjects(subjects);
  gpuconform::addCublasExSubjects(subjects);
  gpuconform::addCublasLtSubjects(subjects);
  gpuconform::addCusparseSubjects(subjects);
  gpuconform::addCudnnSubjects(subjects);
  gpuconform::addCudnnGraphSubjects(subjects);
  gpuconform::addCudnnSoftmaxSubjects(subjects);
  gpuconform::addCudnnFrontendSubjects(subjects);
  gpuconform::addCubSubjects(subjects);
  gpuconform::addCudaMathSubjects(subjects);
  gpuconform::addThrustSubjects(subjects, "thrust");
  subjects.declareThreadSafe();
  return gpuconform::serve(subjects, gpuconform::cudaDevice());
}
