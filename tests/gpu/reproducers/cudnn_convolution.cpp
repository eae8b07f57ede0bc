#include <random>

#include "cudnn_calls.h"

namespace {

// Around each tensor. The bytes make a NaN that any arithmetic changes.
constexpr long kGuard = 1024;
constexpr int kGuardByte = 0xFF;

// Small whole numbers times a power of two, so that the sums are exact in any order.
template <class T>
std::vector<T> valuesOf(const TensorShape& shape, const Settings& settings, Role role, bool isOutput) {
  const std::string data = settings.text("data", "channels");
  const double unit = std::ldexp(1.0, settings.number("exponent", 0) * (isOutput ? 2 : 1));
  std::minstd_rand random(role + 1);
  std::uniform_int_distribution integers(-settings.number("largest", 3), settings.number("largest", 3));
  const bool isRandom = data == "integers", isOne = data == "ones";
  std::vector<T> values(shape.count());
  for (long i = 0; i < std::ssize(values); ++i)
    values[i] = T(unit * static_cast<double>(isRandom ? integers(random) : isOne ? 1 : 1 + shape.channelOf(i) % 3));
  const long infinite = role == kFilters || isOutput ? 0 : settings.number("infinite", 0);
  for (long i = 0; infinite > 0 && i < std::ssize(values); i += infinite) values[i] = T(HUGE_VAL);
  return values;
}

template <class T>
T* uploadGuarded(const std::vector<T>& values, long offset) {
  const std::size_t bytes = (offset + values.size() + kGuard) * sizeof(T);
  T* memory = nullptr;
  must(cudaMalloc(reinterpret_cast<void**>(&memory), bytes));
  must(cudaMemset(memory, kGuardByte, bytes));
  must(cudaMemcpy(memory + offset, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return memory + offset;
}

template <class T, class Sum>
std::vector<T> resultOf(const Convolution& shape, std::array<std::vector<T>, 3> values, Sum alpha, Sum beta) {
  const int left = (shape.output + 1) % 3, right = (shape.output + 2) % 3;
  std::vector<T>& result = values[shape.output];
  std::vector<Sum> sums(result.size());
  shape.forEachTerm([&](const std::array<long, 3>& at) {
    sums[at[shape.output]] += static_cast<Sum>(values[left][at[left]]) * static_cast<Sum>(values[right][at[right]]);
  });
  for (std::size_t i = 0; i < sums.size(); ++i) result[i] = T(alpha * sums[i] + beta * static_cast<Sum>(result[i]));
  return std::move(result);
}

template <class T, class Sum = float>
ExitStatus convolve(const Settings& settings, const Convolution& shape, cudnnDataType_t type) {
  const auto alpha = static_cast<Sum>(settings.real("alpha", 1));
  const auto beta = static_cast<Sum>(settings.real("beta", 0));
  const long offset = settings.number("offset", 0), offsetBytes = offset * long{sizeof(T)};
  Operands given{
      type, sizeof(Sum) == 8 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT, {}, &alpha, &beta, std::gcd(offsetBytes, 32)};
  const bool isAtEnd = settings.text("fence", "") == "end";
  std::array<std::vector<T>, 3> values;
  for (const Role role : {kImages, kFilters, kMaps}) {
    values[role] = valuesOf<T>(shape.tensors[role], settings, role, role == shape.output);
    given.pointers.push_back(isAtEnd ? uploadAtEndOfBlock(values[role]) : uploadGuarded(values[role], offset));
    if (isAtEnd) given.alignment = std::gcd(given.alignment, values[role].size() * sizeof(T));
  }
  const auto math = settings.text("math", "fma") == "default" ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH;
  const int engine = settings.number("engine", -1);
  const int status = engine >= 0 ? runEngine(shape, given, engine, numbersIn(settings.text("knobs", "")),
                                             settings.text("graph", "") == "true")
                                 : runAlgorithm(shape, given, settings.number("algorithm", 0), math);

  const bool isDone = status == 0 && cudaDeviceSynchronize() == cudaSuccess;
  const std::vector<T> expected = isDone ? resultOf(shape, std::move(values), alpha, beta) : std::vector<T>();
  const T* result = static_cast<T*>(given.pointers[shape.output]);
  const ExitStatus outcome = report(status, result, expected);
  if (isAtEnd || !isDone) return outcome;
  const auto guard = download(reinterpret_cast<const std::uint8_t*>(result + expected.size()), kGuard * sizeof(T));
  const auto changed = std::ssize(guard) - std::ranges::count(guard, kGuardByte);
  std::printf("%td bytes past the end of the output changed\n", changed);
  return changed == 0 ? outcome : kFaulty;
}

}  // namespace

int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  if (const std::optional<Role> output = argc > 2 ? outputOf(argv[1]) : std::nullopt) {
    const Convolution shape(settings, *output);
    const std::string type = argv[2];
    if (type == "float") return convolve<float>(settings, shape, CUDNN_DATA_FLOAT);
    if (type == "double") return convolve<double, double>(settings, shape, CUDNN_DATA_DOUBLE);
    if (type == "half") return convolve<__half>(settings, shape, CUDNN_DATA_HALF);
    if (type == "bfloat16") return convolve<__nv_bfloat16>(settings, shape, CUDNN_DATA_BFLOAT16);
  }
  std::puts(
      "arguments: the case of a convolution, whose sizes are 1 unless given, and then\n"
      "           engine=N [knobs=TYPE,VALUE,...] [graph=true], or algorithm=N [math=fma|default]\n"
      "           [data=channels|ones|integers] [largest=3, of the integers] [exponent=0, of the inputs]\n"
      "           [infinite=N, for every Nth value of the images or maps]");
  return kNotRun;
}
