#include "kernels/thrust/thrust.h"

#include <thrust/version.h>

#include "kernels/library_call.h"
#include "kernels/thrust/attention.h"
#include "kernels/thrust/conv_backward_filter.h"
#include "kernels/thrust/conv_windows.h"
#include "kernels/thrust/division.h"
#include "kernels/thrust/gemm.h"
#include "kernels/thrust/lines.h"
#include "kernels/thrust/spgemm.h"
#include "kernels/thrust/spmm.h"
#include "kernels/thrust/spmv.h"
#include "kernels/thrust/syrk.h"
#include "kernels/thrust/unary.h"

namespace gpuconform {
namespace {

template <class Op>
void computeInWideType(const UntypedCall<Op>& call) {
  withType(wideTypeOf(call.op.precision), [&]<class T>(T) { thrust_kernels::compute<T>(call); });
}

}  // namespace

void addThrustSubjects(Subjects& subjects, const std::string& name) {
  using namespace thrust_kernels;
  const auto add = [&]<class Op>(const Op&, auto kernel) {
    const std::vector<Precision> all(kInputTypes.begin(), kInputTypes.end());
    constexpr bool kIsGemm = std::is_same_v<Op, Gemm>;
    subjects.addUntyped<Op>(name, kIsGemm ? all : kWideTypes + kTypesOf16Bits,
                            [kernel](const UntypedCall<Op>& call) { withWideInputs(call, kernel); },
                            {.repeatable = true, .features = kAllFeatures});
  };
  add(Gemm{}, [](const auto& call) { gemm(call); });
  add(Syrk{}, [](const auto& call) { syrk(call); });
  add(Spmv{}, [](const auto& call) { spmv(call); });
  add(Spmm{}, [](const auto& call) { spmm(call); });
  add(Spgemm{}, [](const auto& call) { spgemm(call); });
  add(ConvBackwardFilter{}, [](const auto& call) { convBackwardFilter(call); });
  add(Modulus{}, [](const auto& call) { divide(call); });
  add(IntDivide{}, [](const auto& call) { divide(call); });
  add(ConvForward{}, [](const auto& call) { convForward(call); });
  add(ConvBackwardData{}, [](const auto& call) { convBackwardData(call); });
  // These read each value a few times only, so they convert it as they go.
  const auto addRowOps = [&]<class... Op>(const Op&...) {
    (subjects.addUntyped<Op>(name, kWideTypes + kTypesOf16Bits, computeInWideType<Op>,
                             {.repeatable = true, .features = kAllFeatures}),
     ...);
  };
  addRowOps(Reduce{}, Scan{}, Softmax{}, LayerNorm{}, RmsNorm{}, Attention{}, Unary{});
  subjects.addLibrary([] {
    const std::string minor = std::to_string(THRUST_MINOR_VERSION) + "." + std::to_string(THRUST_SUBMINOR_VERSION);
    return Library{"thrust", std::to_string(THRUST_MAJOR_VERSION) + "." + minor, ""};
  });
}

bool canLoadOwnKernels() { return !thrust_kernels::whyKernelsCannotLoad(); }

template <class T>
void mirrorLowerTriangle(const Call<Syrk, T>& call) {
  const auto c = thrust_kernels::columnMajor(call.c, call.op.ldc());
  const Index n = call.op.n;
  thrust_kernels::launch(n * n, 0, [=] GPUCONFORM_HOST_DEVICE(Index element) {
    const Index i = element % n, j = element / n;
    if (i < j) c(i, j) = c(j, i);
  });
}

template <class From, class To>
void shiftIndices(const From* from, To* to, Index count, int shift) {
  thrust_kernels::launch(count, 1, [=] GPUCONFORM_HOST_DEVICE(Index i) { to[i] = static_cast<To>(from[i]) + shift; });
}

template void mirrorLowerTriangle(const Call<Syrk, float>&);
template void mirrorLowerTriangle(const Call<Syrk, double>&);
template void shiftIndices(const CsrIndex*, CsrIndex*, Index, int);
template void shiftIndices(const CsrIndex*, Index*, Index, int);
template void shiftIndices(const Index*, CsrIndex*, Index, int);

}  // namespace gpuconform
