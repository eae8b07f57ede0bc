#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>

#include "kernels/library_call.h"
#include "kernels/math/cuda_math.h"
#include "kernels/thrust/launch.h"

namespace gpuconform {
namespace {

using Fn = UnaryFunction;

struct OfWideTypes {
  static constexpr std::array kOffered = {Fn::kExp, Fn::kExpm1, Fn::kLog, Fn::kLog1p, Fn::kSin,
                                          Fn::kCos, Fn::kTanh,  Fn::kErf, Fn::kSqrt,  Fn::kRsqrt};

  template <class T>
  __device__ static T apply(Fn fn, T x) {
    switch (fn) {
      case Fn::kExp:
        return exp(x);
      case Fn::kExpm1:
        return expm1(x);
      case Fn::kLog:
        return log(x);
      case Fn::kLog1p:
        return log1p(x);
      case Fn::kSin:
        return sin(x);
      case Fn::kCos:
        return cos(x);
      case Fn::kTanh:
        return tanh(x);
      case Fn::kErf:
        return erf(x);
      case Fn::kSqrt:
        return sqrt(x);
      default:
        return rsqrt(x);
    }
  }
};

struct OfNarrowTypes {
  static constexpr std::array kOffered = {Fn::kExp, Fn::kLog, Fn::kSin, Fn::kCos, Fn::kSqrt, Fn::kRsqrt};

  template <class T>
  __device__ static T apply(Fn fn, T x) {
    switch (fn) {
      case Fn::kExp:
        return hexp(x);
      case Fn::kLog:
        return hlog(x);
      case Fn::kSin:
        return hsin(x);
      case Fn::kCos:
        return hcos(x);
      case Fn::kSqrt:
        return hsqrt(x);
      default:
        return hrsqrt(x);
    }
  }
};

struct Intrinsics {
  static constexpr std::array kOffered = {Fn::kExp, Fn::kLog, Fn::kSin, Fn::kCos, Fn::kTanh, Fn::kSqrt, Fn::kRsqrt};

  __device__ static float apply(Fn fn, float x) {
    switch (fn) {
      case Fn::kExp:
        return __expf(x);
      case Fn::kLog:
        return __logf(x);
      case Fn::kSin:
        return __sinf(x);
      case Fn::kCos:
        return __cosf(x);
      case Fn::kSqrt:
        return __fsqrt_rn(x);
      case Fn::kRsqrt:
        return __frsqrt_rn(x);
      default:
#if __CUDA_ARCH__ >= 750
        asm("tanh.approx.f32 %0, %0;" : "+f"(x));  // __tanhf, which needs Toolkit 12.8
        return x;
#else
        return tanhf(x);
#endif
    }
  }
};

template <class Functions, class T>
struct Apply {
  Fn fn;
  const T* x;
  T* y;

  __device__ void operator()(Index i) const { y[i] = Functions::apply(fn, x[i]); }
};

template <class Functions, class T>
void add(Subjects& subjects, const std::string& name, Precision type, Arithmetic arithmetic = Arithmetic::kIeee) {
  const auto run = [](const UntypedCall<Unary>& call) {
    if (std::ranges::count(Functions::kOffered, call.op.fn) == 0)
      throw Unsupported("CUDA has no such function in this type");
    thrust_kernels::launch(call.op.elements(), 1,
                           Apply<Functions, T>{call.op.fn, static_cast<const T*>(call.operand("x").data),
                                               static_cast<T*>(call.output().data)});
  };
  subjects.addUntyped<Unary>(name, {type}, run, {.arithmetic = arithmetic, .repeatable = true});
}

}  // namespace

void addCudaMathSubjects(Subjects& subjects) {
  add<OfWideTypes, float>(subjects, "cuda_math", Precision::kFloat);
  add<OfWideTypes, double>(subjects, "cuda_math", Precision::kDouble);
  add<OfNarrowTypes, __half>(subjects, "cuda_math", Precision::kHalf);
  add<OfNarrowTypes, __nv_bfloat16>(subjects, "cuda_math", Precision::kBfloat16);
  add<Intrinsics, float>(subjects, "cuda_intrinsics", Precision::kFloat, Arithmetic::kFastMath);
}

}  // namespace gpuconform
