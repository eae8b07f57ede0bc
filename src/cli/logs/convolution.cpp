#include "src/cli/logs/convolution.h"

#include <algorithm>
#include <array>

namespace gpuconform {
namespace {

constexpr std::array kTensors = {"xDesc", "dyDesc", "dwDesc"};

// One value per spatial axis of the case, which has no depth of one.
Indices alongAxes(const ConvBackwardFilter& op, Indices values, Index missing) {
  expect(values.size() <= 3, "it has more than three spatial axes");
  values.insert(values.begin(), 3 - values.size(), missing);
  return {values.end() - op.spatialRank(), values.end()};
}

// Axes of one element have no say in a layout, and a case may have more or fewer of them than the call.
Indices ofLongAxes(const Indices& values, const Indices& shape) {
  expect(values.size() == shape.size(), "its sizes and strides differ in number");
  Indices kept;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) kept.push_back(values[axis]);
  }
  return kept;
}

// cuDNN always lists sizes as N, C, H, W, so the layout shows only in the strides.
int countTensorsStoredAs(ImageLayout layout, ConvBackwardFilter op, const LogEntry& operation) {
  op.layout = layout;
  const Operands operands = op.operands();
  int count = 0;
  for (std::size_t i = 0; i < kTensors.size(); ++i) {
    const LogEntry& tensor = operation[kTensors[i]];
    const Layout& ours = operands[i].layout;
    const Indices shape = tensor["dimA"].sizes();
    expect(ofLongAxes(shape, shape) == ofLongAxes(ours.shape, ours.shape), "its shapes do not match");
    const LogEntry* strides = tensor.find("strideA");
    const bool matches = strides != nullptr
                             ? ofLongAxes(strides->sizes(), shape) == ofLongAxes(ours.strides, ours.shape)
                             : tensor["format"].value.ends_with(layout == ImageLayout::kNhwc ? "NHWC" : "NCHW");
    count += matches ? 1 : 0;
  }
  return count;
}

}  // namespace

ImportedCall convolutionOf(const LogEntry& operation, std::string_view typeKey, const Indices& pad,
                           const std::vector<std::string>& addresses) {
  ConvBackwardFilter op;
  const auto typeOf = [&](const char* tensor) { return typeNamed(operation[tensor][typeKey].value); };
  op.precision = typeOf("xDesc");
  op.out = typeOf("dwDesc");
  expect(typeOf("dyDesc") == op.precision, "its inputs differ in type");

  Indices x = operation["xDesc"]["dimA"].sizes();
  Indices dw = operation["dwDesc"]["dimA"].sizes();
  expect(x.size() == pad.size() + 2 && dw.size() == x.size() && x.size() <= 5,
         "its tensors are not images of one to three axes");
  for (Indices* shape : {&x, &dw}) shape->insert(shape->begin() + 2, 5 - shape->size(), 1);
  op.adopt("x", x);
  op.adopt("dw", dw);
  expect(dw[1] > 0 && op.c % dw[1] == 0, "its shapes do not match");
  op.groups = op.c / dw[1];

  const LogEntry& convolution = operation["convDesc"];
  op.pad = alongAxes(op, pad, 0);
  op.stride = alongAxes(op, convolution["strideA"].sizes(), 1);
  op.dilation = alongAxes(op, convolution["dilationA"].sizes(), 1);
  op.flip = convolution["mode"].value == "CUDNN_CONVOLUTION";
  op.alpha = operation["alpha"].real();
  op.beta = operation["beta"].real();
  op.offset = offsetLike(addresses, op.precision);
  op.check();

  const int asNchw = countTensorsStoredAs(ImageLayout::kNchw, op, operation);
  const int asNhwc = countTensorsStoredAs(ImageLayout::kNhwc, op, operation);
  if (asNhwc > asNchw) op.layout = ImageLayout::kNhwc;
  ImportedCall call{op, {}};
  if (std::max(asNchw, asNhwc) < std::ssize(kTensors)) {
    call.notes.insert("its tensors are packed in one layout, unlike the call's");
  }
  return call;
}

}  // namespace gpuconform
