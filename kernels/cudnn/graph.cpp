#include <exception>
#include <optional>

#include "kernels/cudnn/backend.h"
#include "kernels/cudnn/cudnn.h"
#include "kernels/cudnn/handle.h"
#include "kernels/cudnn/knobs.h"
#include "kernels/cudnn/notes.h"

namespace gpuconform {
namespace cudnn {
namespace {

const Indices kTensorIds = {1, 2, 3};

// What the graph API calls an op and its parts.
struct Operation {
  cudnnBackendDescriptorType_t type;
  cudnnBackendAttributeName_t alpha, beta, convolution;
  std::array<cudnnBackendAttributeName_t, 3> operands;
};

Operation operationOf(const ConvForward& /*op*/) {
  return {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
          {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
           CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y}};
}

Operation operationOf(const ConvBackwardData& /*op*/) {
  return {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
          {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX}};
}

Operation operationOf(const ConvBackwardFilter& /*op*/) {
  return {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
          {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
           CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW}};
}

Backend describeTensor(const Convolution& op, const Operand& operand, int index) {
  return Backend(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, dataTypeOf(operand.precision))
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, operand.layout.shape)
      .set(CUDNN_ATTR_TENSOR_STRIDES, operand.layout.strides)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, Indices{kTensorIds[index]})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, Indices{std::min<Index>(static_cast<Index>(alignmentOf(op, operand)), 32)})
      .finalize();
}

// The number of groups follows from the channels of the images and the filters.
Backend describeGraph(const Convolution& op, const Operation& names, const Operands& operands) {
  cudnnHandle_t library = handle();  // first, since any other call aborts where a sub-library is missing
  const Backend convolution =
      Backend(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
          .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, dataTypeOf(wideTypeOf(op.precision)))
          .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, modeOf(op))
          .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, Indices{op.spatialRank()})
          .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, perAxis(op, &ConvAxis::pad))
          .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, perAxis(op, &ConvAxis::pad))
          .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, perAxis(op, &ConvAxis::dilation))
          .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, perAxis(op, &ConvAxis::stride))
          .finalize();
  Backend operation(names.type);
  withType(wideTypeOf(op.precision), [&]<class T>(T) {
    const auto type = pick<T>(CUDNN_TYPE_FLOAT, CUDNN_TYPE_DOUBLE);
    operation.set(names.alpha, type, static_cast<T>(op.alpha)).set(names.beta, type, static_cast<T>(op.beta));
  });
  for (int i = 0; i < Convolution::kOperands; ++i) operation.set(names.operands[i], describeTensor(op, operands[i], i));
  operation.set(names.convolution, convolution).finalize();
  return Backend(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
      .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, library)
      .finalize();
}

// Some engines compile a kernel for each shape, which takes seconds. They are tried on the sizes of real layers only.
bool isWorthBuilding(const Case& anyCase, const Backend& engine) {
  constexpr double kFewestTerms = 0x1p28;
  const auto notes = engine.values<cudnnBackendBehaviorNote_t>(
      CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE, CUDNN_BEHAVIOR_NOTE_TYPE_COUNT);
  return std::ranges::count(notes, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) == 0 ||
         termCountOf(anyCase) >= kFewestTerms;
}

template <class Op>
void execute(const Backend& plan, const UntypedCall<Op>& call) {
  std::vector<const void*> pointers;
  for (const DeviceOperand& operand : call.frame().operands) pointers.push_back(operand.data);
  const Backend pack = Backend(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                           .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, kTensorIds)
                           .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers)
                           .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR,
                                call.workspace(plan.number(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE)))
                           .finalize();
  check(cudnnBackendExecute(handleFor(call), plan.get(), pack.get()));
}

// Nothing if it does not take the graph.
std::optional<Backend> engineAt(const Case& anyCase, const Backend& graph, Index index) {
  Backend engine(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  engine.set(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph).set(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, Indices{index});
  return engine.tryFinalize() && isWorthBuilding(anyCase, engine) ? std::optional(engine) : std::nullopt;
}

std::optional<Backend> planOf(const Backend& engine, const std::vector<Backend>& knobs) {
  Backend configuration(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  configuration.set(CUDNN_ATTR_ENGINECFG_ENGINE, engine).set(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, knobs);
  if (!configuration.tryFinalize(!knobs.empty())) return std::nullopt;
  Backend plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
  plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle())
      .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration);
  return plan.tryFinalize(!knobs.empty()) ? std::optional(plan) : std::nullopt;
}

std::string nameOfEngine(std::size_t index) { return "engine" + std::to_string(index); }

// Nothing if the engine does not take the graph with these knobs.
template <class Op>
std::optional<Variant<Op>> tryEngine(const Op& op, const Backend& graph, Index index,
                                     const std::vector<Backend>& knobs = {}) try {
  const std::optional<Backend> engine = engineAt(op, graph, index);
  const std::optional<Backend> plan = engine ? planOf(*engine, knobs) : std::nullopt;
  if (!engine || !plan) return std::nullopt;
  const auto notes = engine->values<cudnnBackendNumericalNote_t>(
      CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
  const auto [traits, remark] = declarationOf(op, index, notes);
  return {{nameOfEngine(index), traits, [built = *plan](const auto& call) { execute(built, call); }, remark}};
} catch (const std::runtime_error&) {
  // The error becomes this engine's verdict, and the other engines still get theirs.
  return {
      {nameOfEngine(index), {}, [error = std::current_exception()](const auto&) { std::rethrow_exception(error); }}};
}

template <class Op>
Backend graphOfCase(const Op& op) {
  expectFewGroups(op);
  return describeGraph(op, operationOf(op), op.operands());
}

template <class Op>
std::vector<Variant<Op>> engines(const Op& op) {
  const Backend graph = graphOfCase(op);
  std::vector<Variant<Op>> found;
  for (Index index = 0, count = graph.number(CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT); index < count; ++index) {
    if (const auto variant = tryEngine(op, graph, index)) found.push_back(*variant);
  }
  return found;
}

template <class Op>
Tuner<Op> tunerOf(const Op& op) {
  const Backend graph = graphOfCase(op);
  std::vector<std::pair<Index, std::vector<Knob>>> knobs;  // by engine
  for (Index index = 0, count = graph.number(CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT); index < count; ++index) {
    if (const auto engine = engineAt(op, graph, index)) knobs.emplace_back(index, knobsOf(*engine));
  }
  return [=](Options& options) {
    const auto& [index, ofEngine] =
        knobs[options.variant(knobs.size(), [&](std::size_t place) { return nameOfEngine(knobs[place].first); })];
    return tryEngine(op, graph, index, choicesOf(ofEngine, options));
  };
}

template <class Op>
void addEngines(Subjects& subjects) {
  subjects.addUntypedVariants<Op>("cudnn_graph", kWideTypes + kTypesOf16Bits, engines<Op>);
  subjects.addOptions<Op>("cudnn_graph", tunerOf<Op>);
}

}  // namespace
}  // namespace cudnn

void addCudnnGraphSubjects(Subjects& subjects) {
  cudnn::addEngines<ConvBackwardFilter>(subjects);
  cudnn::addEngines<ConvBackwardData>(subjects);
  cudnn::addEngines<ConvForward>(subjects);
}

}  // namespace gpuconform
