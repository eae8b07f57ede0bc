#include <cudnn_frontend.h>

#include <deque>
#include <mutex>
#include <unordered_map>

#include "gpuconform/ops/case_text.h"
#include "kernels/cudnn/common.h"
#include "kernels/cudnn/cudnn.h"
#include "kernels/cudnn/handle.h"

namespace gpuconform {
namespace cudnn {
namespace {

namespace frontend = cudnn_frontend;
using Graph = std::shared_ptr<frontend::graph::Graph>;
using GraphTensor = std::shared_ptr<frontend::graph::Tensor_attributes>;

// The frontend passes on the status of the backend as text only.
bool isRefusalOfTensors(const std::string& message) {
  return std::ranges::any_of(std::array{CUDNN_STATUS_NOT_SUPPORTED_SHAPE, CUDNN_STATUS_NOT_SUPPORTED_DATA_TYPE,
                                        CUDNN_STATUS_NOT_SUPPORTED_LAYOUT},
                             [&](cudnnStatus_t status) { return message.ends_with(cudnnGetErrorString(status)); });
}

void checkFrontend(frontend::error_t status, std::source_location where = std::source_location::current()) {
  using enum frontend::error_code_t;
  if (status.is_good()) return;
  const bool isDeclined = status.get_code() == GRAPH_NOT_SUPPORTED || status.get_code() == HEURISTIC_QUERY_FAILED ||
                          status.get_code() == GRAPH_EXECUTION_PLAN_CREATION_FAILED ||
                          isRefusalOfTensors(status.get_message());
  throwFailure(isDeclined ? Failure::kUnsupported : Failure::kError, status.get_message(), where);
}

template <class Op>
bool areAligned(const Op& op, std::size_t bytes) {
  return std::ranges::all_of(op.operands(), [&](const Operand& operand) { return alignmentOf(op, operand) >= bytes; });
}

// Some kernels of the norms need more than the 16 bytes that the graph declares, and say so only when they execute.
template <class Op>
void checkExecution(const Op& op, frontend::error_t status) {
  const bool isMisaligned = status.get_message().ends_with("CUDNN_STATUS_BAD_PARAM_MISALIGNED_POINTER");
  if (isMisaligned && std::is_base_of_v<NormOp, Op> && !areAligned(op, kAlignmentOfBlocks))
    throw Unsupported(status.get_message());
  checkFrontend(std::move(status));
}

// A tensor has the number of its operand, from 1.
void describeAs(frontend::graph::Tensor_attributes& tensor, const Op& op, const Operands& operands, std::size_t index,
                const Layout& layout) {
  tensor.set_uid(static_cast<Index>(index) + 1)
      .set_dim(layout.shape)
      .set_stride(layout.strides)
      .set_data_type(frontend::detail::convert_from_cudnn_type(dataTypeOf(operands[index].precision)))
      .set_alignment(std::min<Index>(static_cast<Index>(alignmentOf(op, operands[index])), 16));
}

// `layoutOf` gives an operand the four axes that cuDNN wants. `build` adds the operation, and returns its output.
template <class Op, class LayoutOf, class Build>
Graph graphOf(const Op& op, LayoutOf layoutOf, Build build) {
  cudnnHandle_t library = handle();
  const Operands operands = op.operands();
  if (operands.back().layout.count() == 0) throw Unsupported("cuDNN has no empty tensors");
  Graph graph = std::make_shared<frontend::graph::Graph>();
  graph->set_intermediate_data_type(frontend::DataType_t::FLOAT).set_compute_data_type(frontend::DataType_t::FLOAT);
  std::vector<GraphTensor> inputs;
  for (std::size_t i = 0; i + 1 < operands.size(); ++i) {
    frontend::graph::Tensor_attributes tensor;
    describeAs(tensor, op, operands, i, layoutOf(operands[i].layout));
    inputs.push_back(graph->tensor(tensor));
  }
  describeAs(build(*graph, inputs)->set_output(true), op, operands, operands.size() - 1,
             layoutOf(operands.back().layout));
  checkFrontend(graph->validate());
  checkFrontend(graph->build_operation_graph(library));
  checkFrontend(graph->create_execution_plans({frontend::HeurMode_t::A, frontend::HeurMode_t::FALLBACK}));
  checkFrontend(graph->check_support());
  checkFrontend(graph->build_plans());
  return graph;
}

Layout ofNorm(const Layout& layout) {
  const Index ld = layout.rank() == 2 ? layout.strides[0] : layout.shape[0];
  return {{layout.rank() == 2 ? layout.shape[0] : 1, layout.shape.back(), 1, 1}, {ld, 1, ld, ld}};
}

template <class Attributes>
Attributes forInference(frontend::graph::Graph& graph, const NormOp& op) {
  GraphTensor eps = graph.tensor(frontend::graph::Tensor_attributes(static_cast<float>(op.eps)));
  return Attributes().set_forward_phase(frontend::NormFwdPhase_t::INFERENCE).set_epsilon(eps);
}

// cuDNN refuses other operands than these, but as bad parameters, and some only when it executes.
template <class Op, class Build>
Graph graphOfNorm(const Op& op, Build build) {
  if (op.ldPad > 0 || !areAligned(op, 16))
    throw Unsupported("cuDNN's norms take only packed rows, aligned to 16 bytes");
  return graphOf(op, ofNorm, build);
}

Graph graphOf(const LayerNorm& op) {
  return graphOfNorm(op, [&](frontend::graph::Graph& graph, const std::vector<GraphTensor>& in) {
    return graph.layernorm(in[0], in[1], in[2], forInference<frontend::graph::Layernorm_attributes>(graph, op))[0];
  });
}

Graph graphOf(const RmsNorm& op) {
  return graphOfNorm(op, [&](frontend::graph::Graph& graph, const std::vector<GraphTensor>& in) {
    return graph.rmsnorm(in[0], in[1], forInference<frontend::graph::Rmsnorm_attributes>(graph, op))[0];
  });
}

Graph graphOf(const Attention& op) {
  return graphOf(op, std::identity(), [&](frontend::graph::Graph& graph, const std::vector<GraphTensor>& in) {
    auto options = frontend::graph::SDPA_attributes().set_generate_stats(false).set_attn_scale(
        static_cast<float>(op.scoreScale()));
    if (op.mask == Mask::kCausalEnd) options.set_diagonal_alignment(frontend::DiagonalAlignment_t::BOTTOM_RIGHT);
    if (op.mask != Mask::kNone) options.set_diagonal_band_right_bound(0);
    if (op.window > 0) options.set_diagonal_band_left_bound(narrow(op.window));
    if (op.additiveMask) options.set_bias(in[3]);
    return graph.sdpa(in[0], in[1], in[2], options)[0];
  });
}

// The frontend reports a cuDNN that cannot compile as it does a refusal. A case that every GPU from Ampere on takes
// tells the two apart.
template <class Op>
void expectPlainCaseToPlan() {
  static const std::string trouble = [] {
    const char* sizes = std::is_same_v<Op, Attention> ? "q_len=128 kv_len=128 d=64" : "m=16 n=1024";
    try {
      if (deviceAttribute(cudaDevAttrComputeCapabilityMajor) >= 8)
        graphOf(std::get<Op>(parseCase(std::string(Op::kName) + " half " + sizes)));
      return std::string();
    } catch (const Unsupported& refusal) {
      return std::string(refusal.what());
    }
  }();
  if (!trouble.empty()) throw std::runtime_error("cuDNN plans not even a plain case of this op: " + trouble);
}

// cuDNN compiles a kernel for each graph, so the cases that differ in their data alone share one.
template <class Op>
Graph plannedGraphOf(Op op) {
  constexpr std::size_t kMostGraphs = 64;
  thread_local std::deque<std::pair<std::string, Graph>> graphs;
  op.data = Family::kSigned;
  const std::string name = caseText(op);
  for (const auto& [known, graph] : graphs) {
    if (known == name) return graph;
  }
  if (graphs.size() == kMostGraphs) graphs.pop_front();
  return graphs.emplace_back(name, graphOf(op)).second;
}

// Decoding fails to launch now and then while another thread launches it on other sizes, though with its own handle.
// The kernels still overlap.
std::mutex launching;

template <class Op>
std::vector<Variant<Op>> planned(const Op& op) {
  expectPlainCaseToPlan<Op>();
  return {{"", asynchronous({.repeatable = true}), [graph = plannedGraphOf(op)](const UntypedCall<Op>& call) {
             std::unordered_map<Index, void*> pointers;
             for (const DeviceOperand& operand : call.frame().operands)
               pointers.emplace(pointers.size() + 1, operand.data);
             void* workspace = call.workspace(graph->get_workspace_size());
             cudnnHandle_t library = handleFor(call);
             const std::scoped_lock turn(launching);
             checkExecution(call.op, graph->execute(library, pointers, workspace));
           }}};
}

template <class Op>
void add(Subjects& subjects, const std::vector<Precision>& types, Features features) {
  subjects.addUntypedVariants<Op>("cudnn", types, planned<Op>, features);
  subjects.declareOwnProcess<Op>("cudnn");  // one process keeps only three cores busy compiling
}

}  // namespace
}  // namespace cudnn

void addCudnnFrontendSubjects(Subjects& subjects) {
  const auto ofNorms = std::vector{Precision::kFloat} + kTypesOf16Bits;
  cudnn::add<LayerNorm>(subjects, ofNorms, {Feature::kOut, Feature::kWeightType});
  cudnn::add<RmsNorm>(subjects, ofNorms, {Feature::kOut, Feature::kWeightType});
  cudnn::add<Attention>(subjects, kTypesOf16Bits, {Feature::kAdditiveMask});
}

}  // namespace gpuconform
