#include <cudnn.h>

#include <cstdint>
#include <cstring>

#include "plain.h"

namespace {

using Descriptor = cudnnBackendDescriptor_t;
using Numbers = std::vector<std::int64_t>;

struct Builder {
  explicit Builder(cudnnBackendDescriptorType_t type) { must(cudnnBackendCreateDescriptor(type, &descriptor)); }

  template <class T>
  Builder& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const std::vector<T>& values) {
    must(cudnnBackendSetAttribute(descriptor, name, type, std::ssize(values), static_cast<const void*>(values.data())));
    return *this;
  }
  Builder& numbers(cudnnBackendAttributeName_t name, const Numbers& values) {
    return set(name, CUDNN_TYPE_INT64, values);
  }
  Builder& part(cudnnBackendAttributeName_t name, Descriptor value) {
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::vector{value});
  }

  [[nodiscard]] Descriptor done(std::source_location where = std::source_location::current()) const {
    must(cudnnBackendFinalize(descriptor), where);
    return descriptor;
  }

  Descriptor descriptor = nullptr;
};

// After each tensor. The bytes make a NaN that any arithmetic changes.
constexpr long kGuard = 1024;
constexpr int kGuardByte = 0xFF;

// Every element of a channel has this value, so that the result is known and a mix-up of channels shows.
float valueOf(long channel) { return static_cast<float>(1 + channel % 3); }

template <class T>
ExitStatus convolve(int argc, char** argv, cudnnDataType_t type, const Settings& settings) {
  const bool isNhwc = settings.text("layout", "nhwc") == "nhwc";
  const float alpha = std::stof(settings.text("alpha", "1"));
  const float unit = std::ldexp(1.0F, settings.number("exponent", 0));
  const auto argument = [&](int index) { return std::strtol(argv[index], nullptr, 10); };
  const long n = argument(2), c = argument(3), h = argument(4), w = argument(5), k = argument(6), r = argument(7),
             offset = argument(8), groups = argc > 9 ? argument(9) : 1;
  const auto beta = static_cast<float>(argc > 10 ? argument(10) : 1);
  const char* cross = std::strchr(argv[7], 'x');
  const long s = cross == nullptr ? r : std::strtol(cross + 1, nullptr, 10);
  const long pad = settings.number("pad", 0), dilation = settings.number("dilation", 1);
  const auto outputs = [&](long size, long taps) { return size + 2 * pad - (taps - 1) * dilation; };
  std::vector<void*> pointers;
  const auto tensor = [&](long outer, long channels, long height, long width) {
    const long channelStride = isNhwc ? 1 : height * width, pixelStride = isNhwc ? channels : 1;
    std::vector<T> values(offset + outer * channels * height * width);
    for (long i = offset; i < std::ssize(values); ++i)
      values[i] = T(unit * valueOf((i - offset) / channelStride % channels));
    values.resize(values.size() + kGuard);
    std::memset(static_cast<void*>(&values[values.size() - kGuard]), kGuardByte, kGuard * sizeof(T));
    pointers.push_back(upload(values) + offset);
    return Builder(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
        .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{type})
        .numbers(CUDNN_ATTR_TENSOR_DIMENSIONS, {outer, channels, height, width})
        .numbers(CUDNN_ATTR_TENSOR_STRIDES,
                 {channels * height * width, channelStride, width * pixelStride, pixelStride})
        .numbers(CUDNN_ATTR_TENSOR_UNIQUE_ID, {std::ssize(pointers)})
        .numbers(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {offset == 0 ? 32 : long{sizeof(T)}})
        .done();
  };
  cudnnHandle_t handle = nullptr;
  must(cudnnCreate(&handle));
  Descriptor x = tensor(n, c, h, w), dy = tensor(n, k, outputs(h, r), outputs(w, s)), dw = tensor(k, c / groups, r, s);
  Descriptor convolution =
      Builder(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
          .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{CUDNN_DATA_FLOAT})
          .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, std::vector{CUDNN_CROSS_CORRELATION})
          .numbers(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2})
          .numbers(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {pad, pad})
          .numbers(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {pad, pad})
          .numbers(CUDNN_ATTR_CONVOLUTION_DILATIONS, {dilation, dilation})
          .numbers(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {1, 1})
          .done();
  Descriptor operation =
      Builder(CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR)
          .part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, x)
          .part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY, dy)
          .part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, dw)
          .part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC, convolution)
          .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA, CUDNN_TYPE_FLOAT, std::vector{alpha})
          .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA, CUDNN_TYPE_FLOAT, std::vector{beta})
          .done();
  Descriptor graph = Builder(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                         .part(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
                         .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, std::vector{handle})
                         .done();
  Descriptor engine = Builder(CUDNN_BACKEND_ENGINE_DESCRIPTOR)
                          .part(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph)
                          .numbers(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, {argument(1)})
                          .done();
  Descriptor plan =
      Builder(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
          .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, std::vector{handle})
          .part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG,
                Builder(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR).part(CUDNN_ATTR_ENGINECFG_ENGINE, engine).done())
          .done();

  std::int64_t count = 0, bytes = 0;
  must(cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &count, &bytes));
  std::vector<cudnnBackendNumericalNote_t> notes(CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
  must(cudnnBackendGetAttribute(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, std::ssize(notes),
                                &count, notes.data()));
  std::printf("cuDNN %zu, %ld numerical notes\n", cudnnGetVersion(), count);
  Descriptor pack =
      Builder(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
          .numbers(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {1, 2, 3})
          .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers)
          .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, std::vector{upload(std::vector<char>(bytes))})
          .done();
  const auto insideImage = [&](long size, long taps, long tap) {
    const long first = tap * dilation - pad;
    return std::max(std::min(first + outputs(size, taps), size) - std::max(first, 0L), 0L);
  };
  std::vector<T> expected(k * r * s * (c / groups));
  for (long i = 0; i < std::ssize(expected); ++i) {
    const long channel = i / (isNhwc ? 1 : r * s) % (c / groups), filter = i / (c / groups) / (r * s),
               group = filter / (k / groups);
    const long tap = i / (isNhwc ? c / groups : 1) % (r * s);
    const auto terms = static_cast<float>(n * insideImage(h, r, tap / s) * insideImage(w, s, tap % s));
    const float sum = terms * valueOf(group * (c / groups) + channel) * valueOf(filter) * unit * unit;
    expected[i] = T(alpha * sum + beta * unit * valueOf(channel));
  }
  const T* gradient = static_cast<T*>(pointers[2]);
  const ExitStatus status = report(cudnnBackendExecute(handle, plan, pack), gradient, expected);
  if (cudaDeviceSynchronize() != cudaSuccess) return status;
  const auto guard = download(reinterpret_cast<const std::uint8_t*>(gradient + expected.size()), kGuard * sizeof(T));
  const auto changed = std::ssize(guard) - std::ranges::count(guard, kGuardByte);
  std::printf("%td bytes past the end of dw changed\n", changed);
  return changed == 0 ? status : kFaulty;
}

}  // namespace

// The filter gradient by one engine of the graph API, added to beta times what dw holds.
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  while (std::strchr(argv[argc - 1], '=') != nullptr && argc > 1) --argc;
  if (argc < 9 || argc > 11) {
    std::puts(
        "arguments: ENGINE IMAGES CHANNELS HEIGHT WIDTH FILTERS FILTER_SIZE OFFSET [GROUPS [BETA]]\n"
        "           [type=float|half|bfloat16] [layout=nhwc|nchw] [alpha=1] [pad=0] [dilation=1]\n"
        "           [exponent=0, of all values]\n"
        "FILTER_SIZE is written as 3 or 3x5. GROUPS and BETA are 1 unless given.");
    return kNotRun;
  }
  const std::string type = settings.text("type", "float");
  if (type == "half") return convolve<__half>(argc, argv, CUDNN_DATA_HALF, settings);
  if (type == "bfloat16") return convolve<__nv_bfloat16>(argc, argv, CUDNN_DATA_BFLOAT16, settings);
  return convolve<float>(argc, argv, CUDNN_DATA_FLOAT, settings);
}
