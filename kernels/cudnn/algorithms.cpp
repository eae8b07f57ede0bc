#include "kernels/cudnn/cudnn.h"
#include "kernels/cudnn/handle.h"
#include "kernels/cudnn/legacy_tensor.h"

namespace gpuconform {
namespace cudnn {
namespace {

Owned<cudnnFilterDescriptor_t> describeFilter(const Convolution& op, const Layout& layout) {
  // The manual sets this limit for a tensor, but only the descriptor of images checks it.
  if (layout.count() > std::numeric_limits<int>::max())
    throw Unsupported("cuDNN's legacy functions promise nothing for a tensor of 2^31 elements or more");
  auto filter = own<cudnnFilterDescriptor_t>([](auto* made) { check(cudnnCreateFilterDescriptor(made)); },
                                             cudnnDestroyFilterDescriptor);
  check(cudnnSetFilterNdDescriptor(filter.get(), dataTypeOf(op.precision),
                                   op.layout == ImageLayout::kNchw ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC,
                                   layout.rank(), narrowed(layout.shape).data()));
  return filter;
}

Owned<cudnnConvolutionDescriptor_t> describeConvolution(const Convolution& op, cudnnMathType_t math) {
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

// A case as the legacy functions take it.
struct Described {
  cudnnHandle_t library = handle();  // first, since any other call aborts where a sub-library is missing
  Owned<cudnnTensorDescriptor_t> images;
  Owned<cudnnTensorDescriptor_t> maps;
  Owned<cudnnFilterDescriptor_t> filters;
  Owned<cudnnConvolutionDescriptor_t> convolution;

  Described(const Convolution& op, cudnnMathType_t math)
      : images(describeImages(op.precision, op.layoutOf(ConvTensor::kImages))),
        maps(describeImages(op.precision, op.layoutOf(ConvTensor::kMaps))),
        filters(describeFilter(op, op.layoutOf(ConvTensor::kFilters))),
        convolution(describeConvolution(op, math)) {}
};

// Each throws Unsupported unless the algorithm takes the case: the workspace query tells.

auto prepare(const ConvBackwardFilter& op, cudnnConvolutionBwdFilterAlgo_t algorithm, cudnnMathType_t math) {
  const Described in(op, math);
  std::size_t bytes = 0;
  check(cudnnGetConvolutionBackwardFilterWorkspaceSize(in.library, in.images.get(), in.maps.get(), in.convolution.get(),
                                                       in.filters.get(), algorithm, &bytes));
  return [=](const UntypedCall<ConvBackwardFilter>& call) {
    const Scalars scalars(call.op);
    check(cudnnConvolutionBackwardFilter(handleFor(call), scalars.alpha(), in.images.get(), call.operand("x").data,
                                         in.maps.get(), call.operand("dy").data, in.convolution.get(), algorithm,
                                         call.workspace(bytes), bytes, scalars.beta(), in.filters.get(),
                                         call.output().data));
  };
}

auto prepare(const ConvBackwardData& op, cudnnConvolutionBwdDataAlgo_t algorithm, cudnnMathType_t math) {
  const Described in(op, math);
  std::size_t bytes = 0;
  check(cudnnGetConvolutionBackwardDataWorkspaceSize(in.library, in.filters.get(), in.maps.get(), in.convolution.get(),
                                                     in.images.get(), algorithm, &bytes));
  return [=](const UntypedCall<ConvBackwardData>& call) {
    const Scalars scalars(call.op);
    check(cudnnConvolutionBackwardData(handleFor(call), scalars.alpha(), in.filters.get(), call.operand("filter").data,
                                       in.maps.get(), call.operand("dy").data, in.convolution.get(), algorithm,
                                       call.workspace(bytes), bytes, scalars.beta(), in.images.get(),
                                       call.output().data));
  };
}

std::size_t workspaceOf(const Described& in, cudnnConvolutionFwdAlgo_t algorithm) {
  std::size_t bytes = 0;
  check(cudnnGetConvolutionForwardWorkspaceSize(in.library, in.images.get(), in.filters.get(), in.convolution.get(),
                                                in.maps.get(), algorithm, &bytes));
  return bytes;
}

auto prepare(const ConvForward& op, cudnnConvolutionFwdAlgo_t algorithm, cudnnMathType_t math) {
  const Described in(op, math);
  return [=, bytes = workspaceOf(in, algorithm)](const UntypedCall<ConvForward>& call) {
    const Scalars scalars(call.op);
    check(cudnnConvolutionForward(handleFor(call), scalars.alpha(), in.images.get(), call.operand("x").data,
                                  in.filters.get(), call.operand("filter").data, in.convolution.get(), algorithm,
                                  call.workspace(bytes), bytes, scalars.beta(), in.maps.get(), call.output().data));
  };
}

// The manual allows the identity with this algorithm only.
std::vector<Variant<ConvForward>> withBiasAndActivation(const ConvForward& op) {
  constexpr auto kAlgorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
  if (op.biasAxis == BiasAxis::kNone || op.activation == Activation::kGelu)
    throw Unsupported("this call takes a bias, with ReLU or no activation");
  const Described in(op, CUDNN_FMA_MATH);
  Indices shape(op.spatialRank() + 2, 1);
  shape[1] = op.k;
  const auto bias = describeImages(op.precision, Layout::rowMajor(shape));
  const auto activation = own<cudnnActivationDescriptor_t>(
      [](auto* made) { check(cudnnCreateActivationDescriptor(made)); }, cudnnDestroyActivationDescriptor);
  check(cudnnSetActivationDescriptor(
      activation.get(), op.activation == Activation::kRelu ? CUDNN_ACTIVATION_RELU : CUDNN_ACTIVATION_IDENTITY,
      CUDNN_NOT_PROPAGATE_NAN, 0));
  return {{"", asynchronous({.repeatable = true}),
           [=, bytes = workspaceOf(in, kAlgorithm)](const UntypedCall<ConvForward>& call) {
             const Scalars scalars(call.op);
             void* y = call.output().data;
             check(cudnnConvolutionBiasActivationForward(
                 handleFor(call), scalars.alpha(), in.images.get(), call.operand("x").data, in.filters.get(),
                 call.operand("filter").data, in.convolution.get(), kAlgorithm, call.workspace(bytes), bytes,
                 scalars.beta(), in.maps.get(), y, bias.get(), call.operand("bias").data, activation.get(),
                 in.maps.get(), y));
           }}};
}

enum class Method : std::uint8_t { kDirect, kAtomics, kFft, kWinograd };

Traits traitsOf(const Convolution& op, Method method, cudnnMathType_t math) {
  const bool allowsTf32 = math != CUDNN_FMA_MATH && op.precision == Precision::kFloat;
  Traits traits{.repeatable = method != Method::kAtomics, .atomics = method == Method::kAtomics};
  if (allowsTf32) traits.arithmetic = Arithmetic::kTf32;
  if (method == Method::kFft) traits.arithmetic = Arithmetic::kFft;
  if (method == Method::kWinograd) traits.arithmetic = winogradClass(op, allowsTf32);
  return asynchronous(traits);
}

template <class Op, class Algorithm>
void add(Subjects& subjects, const std::string& name, Algorithm algorithm, Method method) {
  const auto under = [=](cudnnMathType_t math) {
    return [=](const Op& op) {
      if (method == Method::kFft) expectFewGroups(op);
      return std::vector<Variant<Op>>{{"", traitsOf(op, method, math), prepare(op, algorithm, math)}};
    };
  };
  subjects.addUntypedVariants<Op>(name, kWideTypes + kTypesOf16Bits, under(CUDNN_FMA_MATH));
  // Default math allows tensor cores, which in float means TF32. It changes nothing in double.
  subjects.addUntypedVariants<Op>(name + "_default_math", std::vector{Precision::kFloat} + kTypesOf16Bits,
                                  under(CUDNN_DEFAULT_MATH));
}

}  // namespace
}  // namespace cudnn

void addCudnnSubjects(Subjects& subjects) {
  using cudnn::add;
  using enum cudnn::Method;
  add<ConvBackwardFilter>(subjects, "cudnn_algo0", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0, kAtomics);
  add<ConvBackwardFilter>(subjects, "cudnn_algo1", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1, kDirect);
  add<ConvBackwardFilter>(subjects, "cudnn_algo3", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3, kAtomics);
  add<ConvBackwardFilter>(subjects, "cudnn_fft", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT, kFft);
  add<ConvBackwardFilter>(subjects, "cudnn_fft_tiling", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT_TILING, kFft);
  add<ConvBackwardFilter>(subjects, "cudnn_winograd", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD_NONFUSED, kWinograd);
  add<ConvBackwardData>(subjects, "cudnn_algo0", CUDNN_CONVOLUTION_BWD_DATA_ALGO_0, kAtomics);
  add<ConvBackwardData>(subjects, "cudnn_algo1", CUDNN_CONVOLUTION_BWD_DATA_ALGO_1, kDirect);
  add<ConvBackwardData>(subjects, "cudnn_fft", CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT, kFft);
  add<ConvBackwardData>(subjects, "cudnn_fft_tiling", CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT_TILING, kFft);
  add<ConvBackwardData>(subjects, "cudnn_winograd", CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD_NONFUSED, kWinograd);
  add<ConvBackwardData>(subjects, "cudnn_winograd_fused", CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD, kWinograd);
  add<ConvForward>(subjects, "cudnn_implicit_gemm", CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, kDirect);
  add<ConvForward>(subjects, "cudnn_precomp_gemm", CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, kDirect);
  add<ConvForward>(subjects, "cudnn_gemm", CUDNN_CONVOLUTION_FWD_ALGO_GEMM, kDirect);
  add<ConvForward>(subjects, "cudnn_fft", CUDNN_CONVOLUTION_FWD_ALGO_FFT, kFft);
  add<ConvForward>(subjects, "cudnn_fft_tiling", CUDNN_CONVOLUTION_FWD_ALGO_FFT_TILING, kFft);
  add<ConvForward>(subjects, "cudnn_winograd", CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED, kWinograd);
  add<ConvForward>(subjects, "cudnn_winograd_fused", CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD, kWinograd);
  subjects.addUntypedVariants<ConvForward>("cudnn_bias_activation", kWideTypes + kTypesOf16Bits,
                                           cudnn::withBiasAndActivation, {Feature::kBiasAxis, Feature::kActivation});
  subjects.addLibrary([] {
    return loadedLibrary("cudnn", versionFrom(cudnnGetProperty), reinterpret_cast<const void*>(cudnnGetProperty));
  });
}

}  // namespace gpuconform
