#include <cudnn.h>

#include "plain.h"

namespace {

// Down the columns of a matrix, whose expected values are worked out in double and rounded once.
template <class T>
ExitStatus normalise(const Settings& settings, cudnnDataType_t type) {
  const int m = settings.number("m", 33), n = settings.number("n", 65);
  std::vector<T> x(static_cast<std::size_t>(m) * n);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = T(static_cast<float>(i * i % 61) / 16);
  const auto power = [&](std::size_t i) { return std::exp(static_cast<double>(static_cast<float>(x[i]))); };
  std::vector<double> sums(n);
  for (std::size_t i = 0; i < x.size(); ++i) sums[i % n] += power(i);
  std::vector<T> expected(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) expected[i] = T(power(i) / sums[i % n]);

  cudnnHandle_t handle = nullptr;
  cudnnTensorDescriptor_t matrix = nullptr;
  must(cudnnCreate(&handle));
  must(cudnnCreateTensorDescriptor(&matrix));
  must(cudnnSetTensor4dDescriptor(matrix, CUDNN_TENSOR_NCHW, type, 1, m, n, 1));
  const float alpha = 1, beta = 0;
  T* y = upload(x);
  return report(cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL, &alpha, matrix,
                                    upload(x), &beta, matrix, y),
                y, expected);
}

}  // namespace

// Steps in float leave hardly one element in a thousand on the other side of a tie.
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const std::string type = settings.text("type", "");
  if (type == "half") return normalise<__half>(settings, CUDNN_DATA_HALF);
  if (type == "bfloat16") return normalise<__nv_bfloat16>(settings, CUDNN_DATA_BFLOAT16);
  std::puts("arguments: type=half|bfloat16 [m=33 n=65]");
  return kNotRun;
}
