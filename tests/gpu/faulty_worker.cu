#include <cublas_v2.h>

#include "gpuconform/kernels/cuda/cuda_device.h"
#include "gpuconform/kernels/cuda/status.h"
#include "gpuconform/worker/serve.h"
#include "kernels/thrust/thrust.h"

// Real GPU code with real faults, for test_real_faults.py. The GEMM kernels take plain products only.

namespace {

using gpuconform::Gemm;
using GemmCall = gpuconform::Call<Gemm, float>;

enum class Fault { kReadsPastInput, kRace, kIllegalAccess };

// One block per element; its threads share the sum.
__global__ void gemm(Fault fault, int m, int k, const float* a, const float* b, float* c) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  float part = 0;
  for (int l = threadIdx.x; l < k; l += blockDim.x) part += a[blockIdx.x + l * m] * b[l + blockIdx.y * k];
  if (fault == Fault::kRace) {
    *static_cast<volatile float*>(&total) = *static_cast<volatile float*>(&total) + part;
  } else {
    atomicAdd(&total, part);
  }
  __syncthreads();
  if (threadIdx.x == 0) c[blockIdx.x + blockIdx.y * m] = total;
  if (fault == Fault::kReadsPastInput) part = static_cast<const volatile float*>(a)[m * k];
  if (fault == Fault::kIllegalAccess && m == 13) c[1LL << 40] = 0;
}

void expectPlain(const Gemm& op) {
  if (op.trans != gpuconform::Transposes::kNN || op.alpha != 1 || op.beta != 0 || op.ldPad != 0 || op.batch != 1) {
    throw gpuconform::Unsupported("plain products only");
  }
}

auto kernelWith(Fault fault) {
  return [fault](const GemmCall& call) {
    expectPlain(call.op);
    gemm<<<dim3(call.op.m, call.op.n), 256>>>(fault, call.op.m, call.op.k, call.a, call.b, call.c);
  };
}

// These are right on an idle GPU. Each multiplies 1 x 1 matrices in a way that one stress undoes.
enum class Trust { kNothing, kDefaultStream, kSharedMemory, kFreshCounter };

__global__ void multiplyOnce(Trust trust, const float* a, const float* b, float* c, int* counter) {
  __shared__ float unset[1024];
  const bool findsNan = trust == Trust::kSharedMemory && isnan(static_cast<volatile float*>(unset)[512]);
  const bool isSkipped = trust == Trust::kFreshCounter && ++*counter != 0;  // a workspace starts as all ones
  if (!isSkipped) *c = findsNan ? NAN : *a * *b;
}

void addTrusting(gpuconform::Subjects& subjects, const std::string& name, Trust trust) {
  const auto run = [trust](const GemmCall& call) {
    cudaStream_t stream = trust == Trust::kDefaultStream ? nullptr : gpuconform::streamOf(call);
    multiplyOnce<<<1, 1, 0, stream>>>(trust, call.a, call.b, call.c, call.workspace<int>(1));
  };
  subjects.add<Gemm, float>(name, run, {.takesStream = true, .capturable = true});
}

void cublasInTf32(const GemmCall& call) {
  expectPlain(call.op);
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) cublasCreate(&handle);
  cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH);
  const Gemm& op = call.op;
  const float one = 1, zero = 0;
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, op.m, op.n, op.k, &one, call.a, op.lda(), call.b, op.ldb(), &zero,
              call.c, op.ldc());
}

}  // namespace

int main() {
  gpuconform::Subjects subjects;
  subjects.add<Gemm, float>("undeclared_tf32", cublasInTf32);
  subjects.add<Gemm, float>("reads_past_input", kernelWith(Fault::kReadsPastInput));
  subjects.add<Gemm, float>("racy", kernelWith(Fault::kRace));
  subjects.add<Gemm, float>("illegal_access", kernelWith(Fault::kIllegalAccess));
  subjects.add<Gemm, float>("greedy", [](const GemmCall& call) { std::ignore = call.workspace(std::size_t{1} << 40); });
  addTrusting(subjects, "trusts_nothing", Trust::kNothing);
  addTrusting(subjects, "trusts_default_stream", Trust::kDefaultStream);
  addTrusting(subjects, "trusts_shared_memory", Trust::kSharedMemory);
  addTrusting(subjects, "trusts_fresh_counter", Trust::kFreshCounter);
  gpuconform::addThrustSubjects(subjects, "fast_math");
  return gpuconform::serve(subjects, gpuconform::cudaDevice());
}
