#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>
#include <thrust/iterator/transform_iterator.h>

#include "gpuconform/kernels/cuda/status.h"
#include "kernels/cub/cub.h"
#include "kernels/library_call.h"
#include "kernels/thrust/values.h"

namespace gpuconform {
namespace {

using namespace thrust_kernels;

// Beyond this many, a call for each row would take long.
constexpr Index kMostRowsOneByOne = 64;

// CUB is called twice: for the size of its workspace, and to do the work.
template <class Op, class Function>
void callCub(const UntypedCall<Op>& call, Function function) {
  if (const auto why = whyKernelsCannotLoad()) throw Unsupported(*why);
  std::size_t bytes = 0;
  check(function(nullptr, bytes));
  check(function(call.workspace(bytes), bytes));
}

struct TimesPlus {
  Index factor;
  Index addend;

  __host__ __device__ Index operator()(Index i) const { return i * factor + addend; }
};

struct DividedBy {
  Index divisor;

  __host__ __device__ Index operator()(Index i) const { return i / divisor; }
};

template <class Function>
auto ofEachIndex(Function function) {
  return thrust::make_transform_iterator(thrust::counting_iterator<Index>(0), function);
}

template <class T>
struct Divide {
  const T* sums;
  Values<T> y;
  T divisor;

  __host__ __device__ void operator()(Index i) const { y.set(i, sums[i] / divisor); }
};

template <class T>
struct TakePosition {
  const cub::KeyValuePair<int, T>* pairs;
  std::int32_t* y;

  __host__ __device__ void operator()(Index i) const { y[i] = pairs[i].key; }
};

template <class T>
void reduceByCub(const Call<Reduce, T>& call, bool isSegmented) {
  using cub::DeviceReduce;
  using cub::DeviceSegmentedReduce;
  const Reduce& op = call.op;
  const auto begins = ofEachIndex(TimesPlus{op.ld(), 0});
  const auto ends = ofEachIndex(TimesPlus{op.ld(), op.n});
  const int rows = narrow(op.m);
  if (op.fn == Reduction::kArgmax) {
    std::ignore = narrow(op.m * op.ld());  // it counts all elements in an int
    auto* pairs = call.template workspace<cub::KeyValuePair<int, T>>(rows);
    callCub(call, [&](void* scratch, std::size_t& bytes) {
      return DeviceSegmentedReduce::ArgMax(scratch, bytes, call.x, pairs, rows, begins, ends);
    });
    return launch(rows, 1, TakePosition<T>{pairs, call.output().template as<std::int32_t>()});
  }
  T* results = call.template workspace<T>(rows);
  for (Index row = 0; row < (isSegmented ? 1 : rows); ++row) {
    callCub(call, [&, x = call.x + row * op.ld(), result = results + row](void* scratch, std::size_t& bytes) {
      if (op.addsUp())
        return isSegmented ? DeviceSegmentedReduce::Sum(scratch, bytes, x, result, rows, begins, ends)
                           : DeviceReduce::Sum(scratch, bytes, x, result, op.n);
      if (op.fn == Reduction::kMax)
        return isSegmented ? DeviceSegmentedReduce::Max(scratch, bytes, x, result, rows, begins, ends)
                           : DeviceReduce::Max(scratch, bytes, x, result, op.n);
      return isSegmented ? DeviceSegmentedReduce::Min(scratch, bytes, x, result, rows, begins, ends)
                         : DeviceReduce::Min(scratch, bytes, x, result, op.n);
    });
  }
  launch(rows, 1, Divide<T>{results, valuesOf<T>(call.output()), static_cast<T>(op.fn == Reduction::kMean ? op.n : 1)});
}

template <class T>
struct CopyRows {
  const T* from;
  Values<T> to;
  Index length;
  Index ld;

  __host__ __device__ void operator()(Index i) const {
    to.set(i / length * ld + i % length, from[i / length * ld + i % length]);
  }
};

template <class T>
void scanByCub(const Call<Scan, T>& call, bool isSegmented) {
  const Scan& op = call.op;
  T* sums = call.y != nullptr ? call.y : call.template workspace<T>(op.m * op.ld());
  for (Index row = 0; row < (isSegmented ? 1 : op.m); ++row) {
    callCub(call, [&, start = row * op.ld()](void* scratch, std::size_t& bytes) {
      return isSegmented ? cub::DeviceScan::InclusiveSumByKey(scratch, bytes, ofEachIndex(DividedBy{op.ld()}), call.x,
                                                              sums, op.m * op.n)
                         : cub::DeviceScan::InclusiveSum(scratch, bytes, call.x + start, sums + start, op.n);
    });
  }
  if (sums != call.y) launch(op.m * op.n, 1, CopyRows<T>{sums, valuesOf<T>(call.output()), op.n, op.ld()});
}

// CUB adds up in the type of its input, so its users widen the narrow ones.
template <class Op, class Kernel>
std::vector<Variant<Op>> variantsOf(const Op& op, Traits traits, bool oneByOne, bool segmented, Kernel kernel) {
  if (op.axis != 1) throw Unsupported("CUB runs along elements that lie together");
  std::vector<Variant<Op>> variants;
  for (const bool isSegmented : {false, true}) {
    if (isSegmented ? !segmented : !oneByOne || op.m > kMostRowsOneByOne) continue;
    variants.push_back({isSegmented ? "segmented" : "device", traits, [=](const UntypedCall<Op>& call) {
                          withWideInputs(call, [&](const auto& wide) { kernel(wide, isSegmented); });
                        }});
  }
  return variants;
}

// Its comparisons promise nothing for a NaN, and its maximum starts from the lowest finite number.
std::vector<Variant<Reduce>> reductions(const Reduce& op) {
  return variantsOf(op, {.repeatable = true, .mayLoseNan = !op.addsUp()}, op.fn != Reduction::kArgmax, true,
                    [](const auto& call, bool isSegmented) { reduceByCub(call, isSegmented); });
}

// A scan looks back at whichever blocks are done, so its bits may vary.
std::vector<Variant<Scan>> scans(const Scan& op) {
  return variantsOf(op, {}, true, op.ldPad == 0,
                    [](const auto& call, bool isSegmented) { scanByCub(call, isSegmented); });
}

}  // namespace

void addCubSubjects(Subjects& subjects) {
  subjects.addUntypedVariants<Reduce>("cub", kWideTypes + kTypesOf16Bits, reductions, {Feature::kOut});
  subjects.addUntypedVariants<Scan>("cub", kWideTypes + kTypesOf16Bits, scans, {Feature::kOut});
  subjects.addLibrary([] {
    const std::string minor = std::to_string(CUB_MINOR_VERSION) + "." + std::to_string(CUB_SUBMINOR_VERSION);
    return Library{"cub", std::to_string(CUB_MAJOR_VERSION) + "." + minor, ""};
  });
}

}  // namespace gpuconform
