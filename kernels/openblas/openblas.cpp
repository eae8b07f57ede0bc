#include "kernels/openblas/openblas.h"

#include <cblas.h>

#include <mutex>

#include "kernels/library_call.h"
#include "kernels/thrust/thrust.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

// OpenBLAS's manual warns against calls from several threads while it uses threads of its own.
std::mutex oneCallAtATime;

CBLAS_TRANSPOSE operation(bool transposes) { return transposes ? CblasTrans : CblasNoTrans; }

template <class T>
void gemm(const Call<Gemm, T>& call) {
  const Gemm& op = call.op;
  const std::scoped_lock lock(oneCallAtATime);
  for (Index entry = 0; entry < op.batch; ++entry) {
    pick<T>(cblas_sgemm, cblas_dgemm)(CblasColMajor, operation(op.transposesA()), operation(op.transposesB()),
                                      narrow(op.m), narrow(op.n), narrow(op.k), call.alpha(),
                                      call.a + entry * op.strideA(), narrow(op.lda()), call.b + entry * op.strideB(),
                                      narrow(op.ldb()), call.beta(), call.c + entry * op.strideC(), narrow(op.ldc()));
  }
}

template <class T>
void syrk(const Call<Syrk, T>& call) {
  const Syrk& op = call.op;
  const std::scoped_lock lock(oneCallAtATime);
  pick<T>(cblas_ssyrk, cblas_dsyrk)(CblasColMajor, op.fill == Fill::kUpper ? CblasUpper : CblasLower,
                                    operation(op.transposesA()), narrow(op.n), narrow(op.k), call.alpha(), call.a,
                                    narrow(op.lda()), call.beta(), call.c, narrow(op.ldc()));
  if (op.fill == Fill::kFull) mirrorLowerTriangle(call);
}

}  // namespace

void addOpenblasSubjects(Subjects& subjects) {
  subjects.add<Gemm>("openblas", [](const auto& call) { gemm(call); });
  subjects.add<Syrk>("openblas", [](const auto& call) { syrk(call); });
  subjects.addLibrary([] {
    const std::string version(split(openblas_get_config(), ' ').at(1));  // "OpenBLAS 0.3.21 DYNAMIC_ARCH ..."
    return loadedLibrary("openblas", version, reinterpret_cast<const void*>(openblas_get_config));
  });
}

}  // namespace gpuconform
