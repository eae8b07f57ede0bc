#include "gpuconform/kernels/cublas/cublas.h"
#include "gpuconform/kernels/cuda/cuda_device.h"
#include "gpuconform/kernels/cudnn/cudnn.h"
#include "gpuconform/kernels/cusparse/cusparse.h"
#include "gpuconform/kernels/thrust/thrust.h"
#include "gpuconform/worker/serve.h"

int main() {
  gpuconform::Subjects subjects;
  gpuconform::addCublasSubjects(subjects);
  gpuconform::addCublasLtSubjects(subjects);
  gpuconform::addCusparseSubjects(subjects);
  gpuconform::addCudnnSubjects(subjects);
  gpuconform::addCudnnGraphSubjects(subjects);
  gpuconform::addThrustSubjects(subjects, "thrust");
  return gpuconform::serve(subjects, gpuconform::cudaDevice());
}
