#include <cudnn.h>

#include "plain.h"

namespace {

// All factors are 1, so each result is the number of terms, plus beta.
template <class T>
ExitStatus convolve(const Settings& settings, cudnnDataType_t type) {
  const int n = settings.number("n", 4096), c = settings.number("c", 4), k = settings.number("k", 4);
  const int groups = settings.number("groups", 1);
  const int side = settings.number("side", 3), filter = settings.number("filter", 2), outputs = side - filter + 1;
  const auto algorithm = static_cast<cudnnConvolutionBwdFilterAlgo_t>(settings.number("algorithm", 0));
  const cudnnTensorFormat_t layout = settings.text("layout", "nchw") == "nhwc" ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
  const float alpha = 1, beta = static_cast<float>(settings.number("beta", 0));

  cudnnHandle_t handle = nullptr;
  cudnnTensorDescriptor_t x = nullptr, dy = nullptr;
  cudnnFilterDescriptor_t dw = nullptr;
  cudnnConvolutionDescriptor_t convolution = nullptr;
  must(cudnnCreate(&handle));
  must(cudnnCreateTensorDescriptor(&x));
  must(cudnnCreateTensorDescriptor(&dy));
  must(cudnnCreateFilterDescriptor(&dw));
  must(cudnnCreateConvolutionDescriptor(&convolution));
  must(cudnnSetTensor4dDescriptor(x, layout, type, n, c, side, side));
  must(cudnnSetTensor4dDescriptor(dy, layout, type, n, k, outputs, outputs));
  must(cudnnSetFilter4dDescriptor(dw, type, layout, k, c / groups, filter, filter));
  must(cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
  must(cudnnSetConvolutionGroupCount(convolution, groups));
  std::size_t bytes = 0;
  must(cudnnGetConvolutionBackwardFilterWorkspaceSize(handle, x, dy, convolution, dw, algorithm, &bytes));

  const auto ones = [](int count) { return upload(std::vector(count, T(1.0F))); };
  const int weights = k * c / groups * filter * filter;
  T* gradient = ones(weights);
  const int status = cudnnConvolutionBackwardFilter(handle, &alpha, x, ones(n * c * side * side), dy,
                                                    ones(n * k * outputs * outputs), convolution, algorithm,
                                                    upload(std::vector<char>(bytes)), bytes, &beta, dw, gradient);
  return report(status, gradient, std::vector(weights, T(static_cast<float>(n * outputs * outputs) + beta)));
}

}  // namespace

// The filter gradient with float sums, by one algorithm of the legacy API.
int main(int argc, char** argv) {
  const Settings settings{{argv + 1, argv + argc}};
  const std::string type = settings.text("type", "");
  if (type == "half") return convolve<__half>(settings, CUDNN_DATA_HALF);
  if (type == "bfloat16") return convolve<__nv_bfloat16>(settings, CUDNN_DATA_BFLOAT16);
  std::puts(
      "arguments: type=half|bfloat16 [algorithm=0 layout=nchw|nhwc n=4096 c=4 k=4 groups=1 side=3 filter=2 beta=0]");
  return kNotRun;
}
