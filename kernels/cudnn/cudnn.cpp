#include "kernels/cudnn/cudnn.h"

#include "kernels/cudnn/common.h"
#include "kernels/cudnn/handle.h"

namespace gpuconform {
namespace cudnn {
namespace {

std::vector<int> narrowed(const Indices& values) {
  std::vector<int> result(values.size());
  std::ranges::transform(values, result.begin(), narrow<int>);
  return result;
}

Owned<cudnnTensorDescriptor_t> describeImages(const Operand& operand) {
  const Layout& layout = operand.layout;
  auto tensor = own<cudnnTensorDescriptor_t>([](auto* made) { check(cudnnCreateTensorDescriptor(made)); },
                                             cudnnDestroyTensorDescriptor);
  check(cudnnSetTensorNdDescriptor(tensor.get(), dataTypeOf(operand.precision), layout.rank(),
                                   narrowed(layout.shape).data(), narrowed(layout.strides).data()));
  return tensor;
}

Owned<cudnnFilterDescriptor_t> describeFilter(const ConvBackwardFilter& op, const Layout& layout) {
  // The manual sets this limit for a tensor, but only the descriptor of images checks it.
  if (layout.count() > std::numeric_limits<int>::max())
    throw Unsupported("cuDNN's legacy functions promise nothing for a tensor of 2^31 elements or more");
  auto filter = own<cudnnFilterDescriptor_t>([](auto* made) { check(cudnnCreateFilterDescriptor(made)); },
                                             cudnnDestroyFilterDescriptor);
  check(cudnnSetFilterNdDescriptor(filter.get(), dataTypeOf(op.outputType()),
                                   op.layout == ImageLayout::kNchw ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC,
                                   layout.rank(), narrowed(layout.shape).data()));
  return filter;
}

Owned<cudnnConvolutionDescriptor_t> describeConvolution(const ConvBackwardFilter& op, cudnnMathType_t math) {
  auto convolution = own<cudnnConvolutionDescriptor_t>(
      [](auto* made) { check(cudnnCreateConvolutionDescriptor(made)); }, cudnnDestroyConvolutionDescriptor);
  check(cudnnSetConvolutionNdDescriptor(
      convolution.get(), op.spatialRank(), narrowed(perAxis(op, &ConvAxis::pad)).data(),
      narrowed(perAxis(op, &ConvAxis::stride)).data(), narrowed(perAxis(op, &ConvAxis::dilation)).data(), modeOf(op),
      dataTypeOf(wideTypeOf(op.precision))));
  check(cudnnSetConvolutionGroupCount(convolution.get(), narrow(op.groups)));
  check(cudnnSetConvolutionMathType(convolution.get(), math));
  return convolution;
}

// Throws Unsupported unless the algorithm takes the case: the workspace query tells.
auto prepare(const ConvBackwardFilter& op, cudnnConvolutionBwdFilterAlgo_t algorithm, cudnnMathType_t math) {
  cudnnHandle_t library = handle();  // first, since any other call aborts where a sub-library is missing
  const Operands operands = op.operands();
  const auto x = describeImages(operands[0]);
  const auto dy = describeImages(operands[1]);
  const auto dw = describeFilter(op, operands[2].layout);
  const auto convolution = describeConvolution(op, math);
  std::size_t bytes = 0;
  check(cudnnGetConvolutionBackwardFilterWorkspaceSize(library, x.get(), dy.get(), convolution.get(), dw.get(),
                                                       algorithm, &bytes));
  return [=](const UntypedCall<ConvBackwardFilter>& call) {
    const Scalars scalars(call.op);
    check(cudnnConvolutionBackwardFilter(library, scalars.alpha(), x.get(), call.operand("x").data, dy.get(),
                                         call.operand("dy").data, convolution.get(), algorithm, call.workspace(bytes),
                                         bytes, scalars.beta(), dw.get(), call.output().data));
  };
}

Traits traitsOf(const ConvBackwardFilter& op, cudnnConvolutionBwdFilterAlgo_t algorithm, cudnnMathType_t math) {
  const bool allowsTf32 = math != CUDNN_FMA_MATH;
  const Arithmetic direct = allowsTf32 && op.precision == Precision::kFloat ? Arithmetic::kTf32 : Arithmetic::kIeee;
  switch (algorithm) {
    case CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0:
    case CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3:
      return {.arithmetic = direct, .atomics = true};
    case CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1:
      return {.arithmetic = direct, .repeatable = true};
    case CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD_NONFUSED:
      return {.arithmetic = winogradClass(op, allowsTf32), .repeatable = true};
    default:
      return {.arithmetic = Arithmetic::kFft, .repeatable = true};
  }
}

void add(Subjects& subjects, const std::string& name, cudnnConvolutionBwdFilterAlgo_t algorithm) {
  const auto under = [algorithm](cudnnMathType_t math) {
    return [=](const ConvBackwardFilter& op) {
      const Traits traits = traitsOf(op, algorithm, math);
      if (traits.arithmetic == Arithmetic::kFft) expectFewGroups(op);
      return std::vector<Variant<ConvBackwardFilter>>{{"", traits, prepare(op, algorithm, math)}};
    };
  };
  subjects.addUntypedVariants<ConvBackwardFilter>(name, kWideTypes + kTypesOf16Bits, under(CUDNN_FMA_MATH));
  // Default math allows tensor cores, which in float means TF32. It changes nothing in double.
  subjects.addUntypedVariants<ConvBackwardFilter>(
      name + "_default_math", std::vector{Precision::kFloat} + kTypesOf16Bits, under(CUDNN_DEFAULT_MATH));
}

}  // namespace
}  // namespace cudnn

void addCudnnSubjects(Subjects& subjects) {
  cudnn::add(subjects, "cudnn_algo0", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0);
  cudnn::add(subjects, "cudnn_algo1", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1);
  cudnn::add(subjects, "cudnn_algo3", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3);
  cudnn::add(subjects, "cudnn_fft", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT);
  cudnn::add(subjects, "cudnn_fft_tiling", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT_TILING);
  cudnn::add(subjects, "cudnn_winograd", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD_NONFUSED);
  subjects.addLibrary([] {
    return loadedLibrary("cudnn", versionFrom(cudnnGetProperty), reinterpret_cast<const void*>(cudnnGetProperty));
  });
}

}  // namespace gpuconform
