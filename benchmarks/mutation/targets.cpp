#include "targets.h"

#include <algorithm>
#include <deque>

#include "kernels/attention.h"
#include "kernels/convolution.h"
#include "kernels/gemm_bfloat16.h"
#include "kernels/gemm_float.h"
#include "kernels/layer_norm.h"
#include "kernels/softmax.h"
#include "kernels/spmm.h"
#include "src/inputs/fitting.h"

namespace gpuconform::mutation {
namespace {

template <class T, class Op>
T* dataOf(const UntypedCall<Op>& call, std::string_view operand) {
  return static_cast<T*>(call.operand(operand).data);
}

template <class Op>
Scratch scratchOf(const UntypedCall<Op>& call) {
  return [&call](Index count) { return call.template workspace<float>(count); };
}

Strides stridesOf(Index ld, bool storesRows) { return storesRows ? Strides{ld, 1} : Strides{1, ld}; }

void describe(const UntypedCall<Gemm>& call, GemmFloatCall& p) {
  const Gemm& op = call.op;
  p = {op.m,
       op.n,
       op.k,
       op.batch,
       op.lda(),
       op.ldb(),
       op.ldc(),
       op.strideA(),
       op.strideB(),
       op.strideC(),
       op.transposesA(),
       op.transposesB(),
       static_cast<float>(op.alpha),
       static_cast<float>(op.beta),
       dataOf<float>(call, "a"),
       dataOf<float>(call, "b"),
       dataOf<float>(call, "c"),
       scratchOf(call)};
}

void describe(const UntypedCall<Gemm>& call, GemmBfloat16Call& p) {
  const Gemm& op = call.op;
  p = {op.m,
       op.n,
       op.k,
       op.batch,
       op.strideA(),
       op.strideB(),
       op.strideC(),
       stridesOf(op.lda(), op.storesRowsOfA()),
       stridesOf(op.ldb(), op.storesRowsOfB()),
       stridesOf(op.ldc(), op.isRowMajor()),
       op.biasAxis == BiasAxis::kM ? Strides{1, 0} : Strides{0, 1},
       static_cast<float>(op.alpha),
       static_cast<float>(op.beta),
       op.activation == Activation::kRelu,
       op.activation == Activation::kGelu,
       dataOf<Bfloat16>(call, "a"),
       dataOf<Bfloat16>(call, "b"),
       dataOf<Bfloat16>(call, "bias"),
       dataOf<Bfloat16>(call, "c"),
       scratchOf(call)};
}

void describe(const UntypedCall<Spmm>& call, SpmmCall& p) {
  const Spmm& op = call.op;
  const DeviceOperand& a = call.operand("a");
  p = {op.m,
       op.n,
       a.rows,
       stridesOf(op.ldb(), op.isRowMajor()),
       stridesOf(op.ldc(), op.isRowMajor()),
       op.transposesA(),
       static_cast<float>(op.alpha),
       static_cast<float>(op.beta),
       a.indptr,
       a.indices,
       dataOf<float>(call, "a"),
       dataOf<float>(call, "b"),
       dataOf<float>(call, "c"),
       scratchOf(call)};
}

void describe(const UntypedCall<ConvForward>& call, ConvolutionCall& p) {
  const ConvForward& op = call.op;
  const auto axis = [&](int number) -> ConvolutionCall::Axis {
    const auto [input, taps, output, stride, pad, dilation] = op.axes().at(number);
    return {input, taps, output, stride, pad, dilation};
  };
  const auto steps = [&](ConvTensor tensor) -> ConvolutionCall::Steps {
    const ImageStrides strides = imageStrides(op.layoutOf(tensor));
    return {strides.outer, strides.channel, strides.height, strides.width};
  };
  p = {op.n,
       op.c / op.groups,
       op.k / op.groups,
       op.groups,
       axis(1),
       axis(2),
       steps(ConvTensor::kImages),
       steps(ConvTensor::kFilters),
       steps(ConvTensor::kMaps),
       op.flip,
       static_cast<float>(op.alpha),
       static_cast<float>(op.beta),
       dataOf<float>(call, "x"),
       dataOf<float>(call, "filter"),
       dataOf<float>(call, "y"),
       scratchOf(call)};
}

void describe(const UntypedCall<Softmax>& call, SoftmaxCall& p) {
  const Softmax& op = call.op;
  p = {op.lines(), op.sumLength(),           op.lineStride(),         op.elementStride(),
       op.log,     dataOf<float>(call, "x"), dataOf<float>(call, "y")};
}

void describe(const UntypedCall<LayerNorm>& call, LayerNormCall& p) {
  const LayerNorm& op = call.op;
  p = {op.m,
       op.n,
       op.ld(),
       static_cast<float>(op.eps),
       dataOf<Bfloat16>(call, "x"),
       dataOf<Bfloat16>(call, "weight"),
       dataOf<Bfloat16>(call, "bias"),
       dataOf<Bfloat16>(call, "y")};
}

void describe(const UntypedCall<Attention>& call, AttentionCall& p) {
  const Attention& op = call.op;
  const auto steps = [operands = op.operands()](int operand) -> AttentionCall::Steps {
    const Indices& strides = operands[operand].layout.strides;
    return {strides[0], strides[1], strides[2]};
  };
  p = {op.batch,
       op.heads,
       op.keyHeads(),
       op.qLen,
       op.kvLen,
       op.d,
       op.diagonal(),
       op.window,
       steps(0),
       steps(1),
       op.mask != Mask::kNone,
       static_cast<float>(op.scoreScale()),
       dataOf<Bfloat16>(call, "q"),
       dataOf<Bfloat16>(call, "k"),
       dataOf<Bfloat16>(call, "v"),
       dataOf<Bfloat16>(call, "attn_mask"),
       dataOf<Bfloat16>(call, "o"),
       scratchOf(call)};
}

template <class Op, class Original>
Run bind(void* made) {
  using Call = typename Original::Call;
  const std::shared_ptr<Kernel<Call>> kernel(made == nullptr ? new Original : static_cast<Kernel<Call>*>(made));
  return [kernel](const Case& anyCase, CallFrame& frame) {
    const UntypedCall<Op> call(std::get<Op>(anyCase), frame);
    Call described{};
    describe(call, described);
    kernel->run(described);
  };
}

}  // namespace

bool Target::takes(const Case& anyCase) const {
  return opNameOf(anyCase) == op && precisionOf(anyCase) == type && featuresOf(anyCase).without(features).empty() &&
         !whyNotMet(needs, anyCase);
}

const Target& targetNamed(std::string_view name) {
  using enum Precision;
  using enum Feature;
  static const std::vector<Target> kTargets = {
      {"gemm_float", Gemm::kName, kFloat, {}, {}, bind<Gemm, GemmFloat>},
      {"gemm_bfloat16", Gemm::kName, kBfloat16, {kLayout, kBiasAxis, kActivation}, {}, bind<Gemm, GemmBfloat16>},
      {"spmm", Spmm::kName, kFloat, {}, {}, bind<Spmm, SparseTimesDense>},
      {"convolution",
       ConvForward::kName,
       kFloat,
       {},
       {Need::oneOf("d", {"1"}), Need::oneOf("t", {"1"})},
       bind<ConvForward, ForwardConvolution>},
      {"softmax", Softmax::kName, kFloat, {}, {}, bind<Softmax, OnlineSoftmax>},
      {"layer_norm", LayerNorm::kName, kBfloat16, {}, {}, bind<LayerNorm, ChunkedLayerNorm>},
      {"attention", Attention::kName, kBfloat16, {kAdditiveMask}, {}, bind<Attention, FlashAttention>}};
  Names names(kTargets.size());
  std::ranges::transform(kTargets, names.begin(), &Target::name);
  return kTargets[findName(names, name, "kernel")];
}

void runOnArrays(const Run& run, const Case& anyCase, const std::vector<Array>& operands) {
  std::deque<std::vector<std::byte>> workspaces;
  CallFrame frame{{}, [&](std::size_t bytes) { return workspaces.emplace_back(bytes, std::byte{0xFF}).data(); }};
  for (const Operand& operand : operandsOf(anyCase)) {
    const Array& array = operands[frame.operands.size()];
    DeviceOperand& given = frame.operands.emplace_back();
    given.name = operand.name;
    given.data = array.storage<std::byte>() + array.layout().offset * formatOf(operand.precision).bytes;
    if (const auto& pattern = array.pattern()) {
      given.rows = pattern->rows;
      given.indptr = const_cast<CsrIndex*>(pattern->indptr.data());
      given.indices = const_cast<CsrIndex*>(pattern->indices.data());
    }
  }
  run(anyCase, frame);
}

}  // namespace gpuconform::mutation
