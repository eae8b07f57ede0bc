#pragma once

#include <cudnn.h>

#include "convolution.h"

// The two ways to ask cuDNN for a convolution. Each returns the status of the call that computes.

struct Operands {
  cudnnDataType_t type, sums;
  std::vector<void*> pointers;  ///< by role
  const void* alpha;
  const void* beta;
  long alignment;
};

inline cudnnHandle_t newHandle() {
  cudnnHandle_t handle = nullptr;
  must(cudnnCreate(&handle));
  std::printf("cuDNN %zu\n", cudnnGetVersion());
  return handle;
}

inline cudnnConvolutionMode_t modeOf(const Convolution& shape) {
  return shape.flips ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION;
}

inline int runAlgorithm(const Convolution& shape, const Operands& given, int algorithm, cudnnMathType_t math) {
  cudnnHandle_t handle = newHandle();
  const auto ints = [](const Numbers& numbers) { return std::vector<int>(numbers.begin(), numbers.end()); };
  const auto rank = static_cast<int>(shape.tensors[kImages].sizes.size());
  const auto describe = [&](const TensorShape& tensor) {
    cudnnTensorDescriptor_t made = nullptr;
    must(cudnnCreateTensorDescriptor(&made));
    must(cudnnSetTensorNdDescriptor(made, given.type, rank, ints(tensor.sizes).data(), ints(tensor.strides).data()));
    return made;
  };
  cudnnTensorDescriptor_t ofX = describe(shape.tensors[kImages]), ofY = describe(shape.tensors[kMaps]);
  cudnnFilterDescriptor_t ofW = nullptr;
  must(cudnnCreateFilterDescriptor(&ofW));
  must(cudnnSetFilterNdDescriptor(ofW, given.type, shape.isChannelsLast ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW, rank,
                                  ints(shape.tensors[kFilters].sizes).data()));
  cudnnConvolutionDescriptor_t how = nullptr;
  must(cudnnCreateConvolutionDescriptor(&how));
  must(cudnnSetConvolutionNdDescriptor(how, rank - 2, ints(shape.pad).data(), ints(shape.stride).data(),
                                       ints(shape.dilation).data(), modeOf(shape), given.sums));
  must(cudnnSetConvolutionGroupCount(how, static_cast<int>(shape.groups)));
  must(cudnnSetConvolutionMathType(how, math));

  void *x = given.pointers[kImages], *w = given.pointers[kFilters], *y = given.pointers[kMaps];
  std::size_t bytes = 0;
  const auto workspace = [&] { return dirtyWorkspace(bytes); };
  if (shape.output == kMaps) {
    const auto chosen = static_cast<cudnnConvolutionFwdAlgo_t>(algorithm);
    must(cudnnGetConvolutionForwardWorkspaceSize(handle, ofX, ofW, how, ofY, chosen, &bytes));
    return cudnnConvolutionForward(handle, given.alpha, ofX, x, ofW, w, how, chosen, workspace(), bytes, given.beta,
                                   ofY, y);
  }
  if (shape.output == kImages) {
    const auto chosen = static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm);
    must(cudnnGetConvolutionBackwardDataWorkspaceSize(handle, ofW, ofY, how, ofX, chosen, &bytes));
    return cudnnConvolutionBackwardData(handle, given.alpha, ofW, w, ofY, y, how, chosen, workspace(), bytes,
                                        given.beta, ofX, x);
  }
  const auto chosen = static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm);
  must(cudnnGetConvolutionBackwardFilterWorkspaceSize(handle, ofX, ofY, how, ofW, chosen, &bytes));
  return cudnnConvolutionBackwardFilter(handle, given.alpha, ofX, x, ofY, y, how, chosen, workspace(), bytes,
                                        given.beta, ofW, w);
}

using Descriptor = cudnnBackendDescriptor_t;

struct Builder {
  explicit Builder(cudnnBackendDescriptorType_t type) { must(cudnnBackendCreateDescriptor(type, &descriptor)); }

  template <class T>
  Builder& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const std::vector<T>& values) {
    must(cudnnBackendSetAttribute(descriptor, name, type, std::ssize(values), static_cast<const void*>(values.data())));
    return *this;
  }
  Builder& numbers(cudnnBackendAttributeName_t name, const Numbers& values) {
    return set(name, CUDNN_TYPE_INT64, values);
  }
  Builder& part(cudnnBackendAttributeName_t name, Descriptor value) {
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::vector{value});
  }

  [[nodiscard]] Descriptor done(std::source_location where = std::source_location::current()) const {
    must(cudnnBackendFinalize(descriptor), where);
    return descriptor;
  }

  Descriptor descriptor = nullptr;
};

struct OperationNames {
  cudnnBackendDescriptorType_t type;
  cudnnBackendAttributeName_t alpha, beta, convolution;
  std::array<cudnnBackendAttributeName_t, 3> tensors;
};

// By the role of the output.
constexpr std::array<OperationNames, 3> kOperationNames = {
    {{CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
      {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
       CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY}},
     {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
      {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
       CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY}},
     {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
      CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
      CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA,
      CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
      {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
       CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y}}}};

inline Descriptor operationOf(const Convolution& shape, const Operands& given) {
  const OperationNames& names = kOperationNames[shape.output];
  Builder operation(names.type);
  for (const Role role : {kImages, kFilters, kMaps}) {
    operation.part(names.tensors[role],
                   Builder(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
                       .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{given.type})
                       .numbers(CUDNN_ATTR_TENSOR_DIMENSIONS, shape.tensors[role].sizes)
                       .numbers(CUDNN_ATTR_TENSOR_STRIDES, shape.tensors[role].strides)
                       .numbers(CUDNN_ATTR_TENSOR_UNIQUE_ID, {role + 1})
                       .numbers(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {given.alignment})
                       .done());
  }
  const auto scalarType = given.sums == CUDNN_DATA_DOUBLE ? CUDNN_TYPE_DOUBLE : CUDNN_TYPE_FLOAT;
  must(cudnnBackendSetAttribute(operation.descriptor, names.alpha, scalarType, 1, given.alpha));
  must(cudnnBackendSetAttribute(operation.descriptor, names.beta, scalarType, 1, given.beta));
  return operation
      .part(names.convolution,
            Builder(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
                .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{given.sums})
                .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, std::vector{modeOf(shape)})
                .numbers(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {std::ssize(shape.pad)})
                .numbers(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, shape.pad)
                .numbers(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, shape.pad)
                .numbers(CUDNN_ATTR_CONVOLUTION_DILATIONS, shape.dilation)
                .numbers(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, shape.stride)
                .done())
      .done();
}

inline void printNotesOf(Descriptor engine) {
  std::int64_t count = 0;
  std::vector<cudnnBackendNumericalNote_t> notes(CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
  must(cudnnBackendGetAttribute(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, std::ssize(notes),
                                &count, notes.data()));
  std::printf("numerical notes:%s", count == 0 ? " none" : "");
  for (long i = 0; i < count; ++i) std::printf(" %d", notes[i]);
  std::puts("");
}

/// `knobs` has a type, by its number in cudnnBackendKnobType_t, and then its value, for each.
inline int runEngine(const Convolution& shape, const Operands& given, long index, const Numbers& knobs,
                     bool isInGraph) {
  cudnnHandle_t handle = newHandle();
  Descriptor graph = Builder(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                         .part(CUDNN_ATTR_OPERATIONGRAPH_OPS, operationOf(shape, given))
                         .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, std::vector{handle})
                         .done();
  Descriptor engine = Builder(CUDNN_BACKEND_ENGINE_DESCRIPTOR)
                          .part(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph)
                          .numbers(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, {index})
                          .done();
  printNotesOf(engine);
  std::vector<Descriptor> choices;
  for (std::size_t i = 0; i + 1 < knobs.size(); i += 2) {
    choices.push_back(Builder(CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR)
                          .set(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE,
                               std::vector{static_cast<cudnnBackendKnobType_t>(knobs[i])})
                          .numbers(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, {knobs[i + 1]})
                          .done());
  }
  Builder configuration(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  configuration.part(CUDNN_ATTR_ENGINECFG_ENGINE, engine);
  if (!choices.empty()) configuration.set(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, CUDNN_TYPE_BACKEND_DESCRIPTOR, choices);
  Descriptor plan = Builder(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
                        .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, std::vector{handle})
                        .part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration.done())
                        .descriptor;
  const cudnnStatus_t planning = cudnnBackendFinalize(plan);
  if (planning == CUDNN_STATUS_INTERNAL_ERROR_COMPILATION_FAILED) return planning;
  must(planning);
  std::int64_t count = 0, bytes = 0;
  must(cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &count, &bytes));
  Descriptor pack = Builder(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                        .numbers(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {1, 2, 3})
                        .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, given.pointers)
                        .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, std::vector{dirtyWorkspace(bytes)})
                        .done();
  if (!isInGraph) return cudnnBackendExecute(handle, plan, pack);
  cudaStream_t stream = nullptr;
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t replay = nullptr;
  must(cudaStreamCreate(&stream));
  must(cudnnSetStream(handle, stream));
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  must(cudnnBackendExecute(handle, plan, pack));
  must(cudaStreamEndCapture(stream, &captured));
  must(cudaGraphInstantiate(&replay, captured));
  return cudaGraphLaunch(replay, stream);
}
