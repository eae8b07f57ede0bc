#include "cudnn_calls.h"

// Float convolutions in NCHW with a 1×1 filter, on tensors that the host would take minutes to fill and to check.

namespace {

constexpr int kBlocks = 1024, kThreads = 256;

// Small whole numbers, whose sums are exact in any order. They do not repeat where an index wraps around.
__device__ float valueAt(Role role, long place) {
  const std::uint64_t mixed = (3 * place + role) * 0x9E3779B97F4A7C15;
  return static_cast<float>((mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15 >> 61) - 4;
}

__global__ void fill(float* values, long count, Role role) {
  for (long i = blockIdx.x * kThreads + threadIdx.x; i < count; i += long{kBlocks} * kThreads)
    values[i] = valueAt(role, i);
}

struct Pointwise {
  long n, c, h, w, k, p, q, stride;

  [[nodiscard]] __device__ float image(long entry, long channel, long place) const {
    return valueAt(kImages, ((entry * c + channel) * h + place / q * stride) * w + place % q * stride);
  }
  [[nodiscard]] __device__ float weight(long filter, long channel) const {
    return valueAt(kFilters, filter * c + channel);
  }
  [[nodiscard]] __device__ float map(long entry, long filter, long place) const {
    return valueAt(kMaps, (entry * k + filter) * p * q + place);
  }

  [[nodiscard]] __device__ float expected(Role output, long i) const {
    float sum = 0;
    if (output == kMaps) {
      for (long channel = 0; channel < c; ++channel)
        sum += image(i / (p * q) / k, channel, i % (p * q)) * weight(i / (p * q) % k, channel);
    } else if (output == kFilters) {
      for (long term = 0; term < n * p * q; ++term)
        sum += image(term / (p * q), i % c, term % (p * q)) * map(term / (p * q), i / c, term % (p * q));
    } else if (const long row = i / w % h, column = i % w; row % stride == 0 && column % stride == 0) {
      for (long filter = 0; filter < k; ++filter)
        sum += map(i / (h * w) / c, filter, row / stride * q + column / stride) * weight(filter, i / (h * w) % c);
    }
    return sum;
  }
};

__global__ void countWrong(const float* result, long count, Pointwise shape, Role output, unsigned long long* wrong) {
  unsigned long long own = 0;
  for (long i = blockIdx.x * kThreads + threadIdx.x; i < count; i += long{kBlocks} * kThreads)
    own += result[i] == shape.expected(output, i) ? 0 : 1;
  atomicAdd(wrong, own);
}

ExitStatus convolve(const Convolution& shape, int engine) {
  const float alpha = 1, beta = 0;
  Operands given{CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT, {}, &alpha, &beta, 32};
  for (const Role role : {kImages, kFilters, kMaps}) {
    const long count = shape.tensors[role].count();
    given.pointers.push_back(allOnes(count * sizeof(float)));
    if (role != shape.output) fill<<<kBlocks, kThreads>>>(static_cast<float*>(given.pointers[role]), count, role);
  }
  must(cudaDeviceSynchronize());
  if (!hasRun(runEngine(shape, given, engine, {}, false))) return kFaulty;

  const Numbers &x = shape.tensors[kImages].sizes, &y = shape.tensors[kMaps].sizes;
  const long count = shape.tensors[shape.output].count();
  unsigned long long* onDevice = upload(std::vector<unsigned long long>{0});
  countWrong<<<kBlocks, kThreads>>>(static_cast<float*>(given.pointers[shape.output]), count,
                                    {x[0], x[1], x[2], x[3], y[1], y[2], y[3], shape.stride[0]}, shape.output,
                                    onDevice);
  must(cudaGetLastError());
  const unsigned long long wrong = download(onDevice, 1).front();
  std::printf("%llu of %ld wrong\n", wrong, count);
  return wrong == 0 ? kRight : kFaulty;
}

}  // namespace

int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const auto isKnown = [](const std::string& word) {
    constexpr std::array kKeys = {"n=", "c=", "h=", "w=", "k=", "stride=", "engine="};
    return word.find(',') == std::string::npos &&
           std::ranges::any_of(kKeys, [&](const char* key) { return word.starts_with(key); });
  };
  const std::optional<Role> output = argc > 1 ? outputOf(argv[1]) : std::nullopt;
  if (output && std::all_of(argv + 2, argv + argc, isKnown))
    return convolve(Convolution(settings, *output), settings.number("engine", 0));
  std::puts("arguments: conv_forward|conv_backward_data|conv_backward_filter [n=1 c=1 h=1 w=1 k=1 stride=1 engine=0]");
  return kNotRun;
}
