#include "model_peers.h"

#include <algorithm>

#include "row_kernels.h"
#include "src/inputs/inputs.h"
#include "src/oracle/oracle.h"

namespace gpuconform::detection {
namespace {

// Arranged as the expected one.
Array resultOf(const Specimen& specimen, const Reference& reference) {
  std::vector<Array> operands = reference.operands();
  operands.back() = operands.back().clone();
  specimen.run(reference.anyCase(), operands);
  Array output = reference.expected().blank(reference.precision());
  copyElements(operands.back(), output);
  return output;
}

}  // namespace

bool ModelPeer::passes(const Specimen& specimen, const Case& shape, std::mt19937& random) const {
  std::vector<Array> operands;
  std::normal_distribution normal;
  for (const Operand& operand : operandsOf(shape)) {
    const Array& array =
        operands.emplace_back(operand.sparsity ? makeInputs(shape, 1)[operands.size()] : unsetStorageOf(operand));
    for (Index i = 0; i < array.size(); ++i) array.set(i, normal(random));
  }
  const auto reference = makeReference(shape, operands);
  const Array& expected = reference->expected();
  const Array actual = resultOf(specimen, *reference);
  double allowed = absolute;
  if (allowsTwiceEager) {
    const Array eager = resultOf({.description = {}, .rows = attentionIn(kEagerAttention)}, *reference);
    for (Index i = 0; i < expected.size(); ++i) allowed = std::fmax(allowed, 2 * std::abs(eager[i] - expected[i]));
  }
  for (Index i = 0; i < expected.size(); ++i) {
    // A query that sees no key has no right value.
    const bool isCompared = std::isfinite(expected[i]) && (opNameOf(shape) != Attention::kName || expected[i] != 0);
    if (isCompared && !(std::abs(actual[i] - expected[i]) <= allowed + relative * std::abs(expected[i]))) return false;
  }
  return true;
}

std::vector<ModelPeer> modelPeersOn(std::string_view op, Precision type) {
  using enum Precision;
  const Case example = defaultCase(op);
  const bool isOfModels = partOf<RowOp>(example) != nullptr || op == ConvForward::kName ||
                          op == ConvBackwardData::kName || op == Spmm::kName;
  if (!isOfModels || (type != kFloat && formatOf(type).bytes != 2)) return {};
  std::vector<ModelPeer> peers = {
      {"PyTorch assert_close", 1e-5, type == kFloat ? 1.3e-6 : (type == kHalf ? 1e-3 : 1.6e-2)}};
  if (op == Attention::kName && type != kFloat) {
    peers.insert(peers.end(), {{"flash-attention", 1e-5, 0, true}, {"cudnn-frontend", 2e-2, 2e-2}});
    if (type == kHalf) peers.push_back({"FlashInfer", 1e-3, 1e-3});
  }
  if (type == kBfloat16 && op == RmsNorm::kName) peers.push_back({"Liger", 0.2, 0.02});
  if (type == kBfloat16 && op == LayerNorm::kName) peers.push_back({"Liger", 0.02, 0.02});
  if (type == kBfloat16 && op == Softmax::kName) peers.push_back({"Liger", 0.05, 0.05});
  return peers;
}

}  // namespace gpuconform::detection
