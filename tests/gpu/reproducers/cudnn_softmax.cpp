#include <cudnn.h>

#include "plain.h"

namespace {

// The expected values are worked out in double and rounded once. The gaps between rows must stay as they are.
template <class T>
ExitStatus normalise(const Settings& settings, cudnnDataType_t type) {
  const int m = settings.number("m", 33), n = settings.number("n", 65), ld = n + settings.number("ld_pad", 0);
  const bool isOfRows = settings.number("axis", 1) == 1;
  std::vector<T> x(static_cast<std::size_t>(m) * ld);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = T(static_cast<float>(i * i % 61) / 16);
  const auto power = [&](int i) { return std::exp(static_cast<double>(static_cast<float>(x[i]))); };
  const auto lineOf = [&](int i) { return isOfRows ? i / ld : i % ld; };
  std::vector<double> sums(std::max(m, ld));
  for (int i = 0; i < m * ld; ++i) sums[lineOf(i)] += i % ld < n ? power(i) : 0;
  std::vector<T> expected = x;
  for (int i = 0; i < m * ld; ++i) expected[i] = i % ld < n ? T(power(i) / sums[lineOf(i)]) : x[i];

  cudnnHandle_t handle = nullptr;
  cudnnTensorDescriptor_t matrix = nullptr;
  must(cudnnCreate(&handle));
  must(cudnnCreateTensorDescriptor(&matrix));
  must(isOfRows ? cudnnSetTensor4dDescriptorEx(matrix, type, m, n, 1, 1, ld, 1, 1, 1)
                : cudnnSetTensor4dDescriptorEx(matrix, type, 1, m, n, 1, m * ld, ld, 1, 1));
  const auto mode = settings.text("mode", "") == "instance" ? CUDNN_SOFTMAX_MODE_INSTANCE : CUDNN_SOFTMAX_MODE_CHANNEL;
  const float alpha = 1, beta = 0;
  T* y = upload(x);
  return report(cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_ACCURATE, mode, &alpha, matrix, upload(x), &beta, matrix, y),
                y, expected);
}

}  // namespace

// Steps in float leave hardly one element in a thousand on the other side of a tie.
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const std::string type = settings.text("type", "");
  if (type == "half") return normalise<__half>(settings, CUDNN_DATA_HALF);
  if (type == "bfloat16") return normalise<__nv_bfloat16>(settings, CUDNN_DATA_BFLOAT16);
  std::puts("arguments: type=half|bfloat16 [m=33 n=65 axis=1 ld_pad=0 mode=channel|instance]");
  return kNotRun;
}
