#include <exception>
#include <optional>

#include "kernels/cudnn/backend.h"
#include "kernels/cudnn/cudnn.h"
#include "kernels/cudnn/handle.h"
#include "kernels/cudnn/notes.h"

namespace gpuconform {
namespace cudnn {
namespace {

const Indices kTensorIds = {1, 2, 3};

Backend describeTensor(const ConvBackwardFilter& op, int index) {
  const Operand operand = op.operands()[index];
  return Backend(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, dataTypeOf(operand.precision))
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, operand.layout.shape)
      .set(CUDNN_ATTR_TENSOR_STRIDES, operand.layout.strides)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, Indices{kTensorIds[index]})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, Indices{std::min<Index>(static_cast<Index>(alignmentOf(op, operand)), 32)})
      .finalize();
}

// The number of groups follows from the channels of x and dw.
Backend describeGraph(const ConvBackwardFilter& op) {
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
  Backend operation(CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR);
  withType(wideTypeOf(op.precision), [&]<class T>(T) {
    const auto type = pick<T>(CUDNN_TYPE_FLOAT, CUDNN_TYPE_DOUBLE);
    operation.set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA, type, static_cast<T>(op.alpha))
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA, type, static_cast<T>(op.beta));
  });
  operation.set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, describeTensor(op, 0))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY, describeTensor(op, 1))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, describeTensor(op, 2))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC, convolution)
      .finalize();
  return Backend(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
      .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, library)
      .finalize();
}

// Some engines compile a kernel for each shape, which takes seconds. They are tried on the sizes of real layers only.
bool isWorthBuilding(const ConvBackwardFilter& op, const Backend& engine) {
  constexpr double kFewestTerms = 0x1p28;
  const auto notes = engine.values<cudnnBackendBehaviorNote_t>(
      CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE, CUDNN_BEHAVIOR_NOTE_TYPE_COUNT);
  return std::ranges::count(notes, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) == 0 ||
         static_cast<double>(op.sumLength()) * static_cast<double>(outputOf(op.operands()).layout.count()) >=
             kFewestTerms;
}

void execute(const Backend& plan, const UntypedCall<ConvBackwardFilter>& call) {
  const std::vector<const void*> pointers = {call.operand("x").data, call.operand("dy").data, call.output().data};
  const Backend pack = Backend(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                           .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, kTensorIds)
                           .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers)
                           .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR,
                                call.workspace(plan.number(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE)))
                           .finalize();
  check(cudnnBackendExecute(handle(), plan.get(), pack.get()));
}

// Nothing if the engine does not take the graph.
std::optional<Variant<ConvBackwardFilter>> tryEngine(const ConvBackwardFilter& op, const Backend& graph, Index index) {
  const std::string name = "engine" + std::to_string(index);
  try {
    Backend engine(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
    Backend configuration(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    Backend plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    const bool takesGraph = engine.set(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph)
                                .set(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, Indices{index})
                                .tryFinalize() &&
                            isWorthBuilding(op, engine) &&
                            configuration.set(CUDNN_ATTR_ENGINECFG_ENGINE, engine).tryFinalize() &&
                            plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle())
                                .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration)
                                .tryFinalize();
    if (!takesGraph) return std::nullopt;
    const auto notes = engine.values<cudnnBackendNumericalNote_t>(
        CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
    const auto [traits, remark] = declarationOf(op, index, notes);
    return {{name, traits, [plan](const auto& call) { execute(plan, call); }, remark}};
  } catch (const std::runtime_error&) {
    // The error becomes this engine's verdict, and the other engines still get theirs.
    return {{name, {}, [error = std::current_exception()](const auto&) { std::rethrow_exception(error); }}};
  }
}

std::vector<Variant<ConvBackwardFilter>> engines(const ConvBackwardFilter& op) {
  expectFewGroups(op);
  const Backend graph = describeGraph(op);
  std::vector<Variant<ConvBackwardFilter>> found;
  for (Index index = 0, count = graph.number(CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT); index < count; ++index) {
    if (const auto variant = tryEngine(op, graph, index)) found.push_back(*variant);
  }
  return found;
}

}  // namespace
}  // namespace cudnn

void addCudnnGraphSubjects(Subjects& subjects) {
  subjects.addUntypedVariants<ConvBackwardFilter>("cudnn_graph", kWideTypes + kTypesOf16Bits, cudnn::engines);
}

}  // namespace gpuconform
