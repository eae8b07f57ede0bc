#include "kernels/cudnn/cudnn.h"
#include "kernels/cudnn/handle.h"
#include "kernels/cudnn/legacy_tensor.h"

namespace gpuconform {
namespace cudnn {
namespace {

// CUDNN_SOFTMAX_FAST is left out: its manual says that it subtracts no maximum.
void softmax(const UntypedCall<Softmax>& call, cudnnSoftmaxMode_t mode) {
  const Softmax& op = call.op;
  cudnnHandle_t library = handleFor(call);
  const Layout layout = op.axis == 1 ? Layout{{op.m, op.n, 1, 1}, {op.ld(), 1, 1, 1}}
                                     : Layout{{1, op.m, op.n, 1}, {op.m * op.ld(), op.ld(), 1, 1}};
  const auto tensor = describeImages(op.precision, layout);
  const Scalars scalars(SumOp{op});
  check(cudnnSoftmaxForward(library, op.log ? CUDNN_SOFTMAX_LOG : CUDNN_SOFTMAX_ACCURATE, mode, scalars.alpha(),
                            tensor.get(), call.operand("x").data, scalars.beta(), tensor.get(), call.output().data));
}

std::vector<Variant<Softmax>> softmaxModes(const Softmax& op) {
  if (op.m == 0 || op.n == 0) throw Unsupported("cuDNN has no empty tensors");
  const auto in = [](const char* name, cudnnSoftmaxMode_t mode) -> Variant<Softmax> {
    return {name, asynchronous({.repeatable = true}), [=](const UntypedCall<Softmax>& call) { softmax(call, mode); }};
  };
  std::vector variants = {in("channel", CUDNN_SOFTMAX_MODE_CHANNEL)};
  if (op.axis == 1) variants.push_back(in("instance", CUDNN_SOFTMAX_MODE_INSTANCE));
  return variants;
}

}  // namespace
}  // namespace cudnn

void addCudnnSoftmaxSubjects(Subjects& subjects) {
  subjects.addUntypedVariants<Softmax>("cudnn", kWideTypes + kTypesOf16Bits, cudnn::softmaxModes);
}

}  // namespace gpuconform
