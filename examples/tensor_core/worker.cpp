#include <gpuconform/kernels/cuda/cuda_device.h>
#include <gpuconform/kernels/cuda/status.h>
#include <gpuconform/kernels/cuda/types.h>
#include <gpuconform/worker/serve.h>

#include "wmma_gemm.h"

template <class T>
Matrix<T> matrixOf(T* data, std::int64_t leadingDimension, bool storesRows) {
  return {data, storesRows ? leadingDimension : 1, storesRows ? 1 : leadingDimension};
}

int main(int argc, char** argv) {
  using namespace gpuconform;
  const bool plantsFault = argc > 1 && std::string_view(argv[1]) == "--plant-fault";
  const auto run = [=](const Call<Gemm, __half>& call) {
    const Gemm& g = call.op;
    HalfGemm gemm{g.m,
                  g.n,
                  g.k,
                  call.alpha(),
                  matrixOf(call.a, g.lda(), g.storesRowsOfA()),
                  matrixOf(call.b, g.ldb(), g.storesRowsOfB()),
                  call.beta(),
                  matrixOf(call.c, g.ldc(), g.isRowMajor()),
                  matrixOf(call.operand("bias").as<const __half>(), 0, g.biasAxis == BiasAxis::kN)};
    for (Index entry = 0; entry < g.batch; ++entry) {
      gemm.a.data = call.a + entry * g.strideA();
      gemm.b.data = call.b + entry * g.strideB();
      gemm.c.data = call.c + entry * g.strideC();
      check(wmmaGemm(gemm, plantsFault));
    }
  };
  Subjects subjects;
  subjects.add<Gemm, __half>("wmma_gemm", run,
                             {.repeatable = true, .features = {Feature::kLayout, Feature::kBiasAxis}});
  return serve(subjects, cudaDevice());
}
