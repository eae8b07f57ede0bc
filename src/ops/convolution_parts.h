#pragma once

#include "gpuconform/ops/convolution.h"

// What the three convolutions are made of.

namespace gpuconform {

/// The keys that all three have, in canonical order.
template <class Op>
Fields geometryFields(Op& op) {
  return {{"n", op.n},           {"c", op.c},           {"d", op.d},      {"h", op.h},
          {"w", op.w},           {"k", op.k},           {"t", op.t},      {"r", op.r},
          {"s", op.s},           {"stride", op.stride}, {"pad", op.pad},  {"dilation", op.dilation},
          {"groups", op.groups}, {"layout", op.layout}, {"flip", op.flip}};
}

/// Takes sizes from the shape of a tensor. Returns the length of its axis of channels.
template <class Op>
Index adoptTensor(Op& op, ConvTensor tensor, Indices shape) {
  if (shape.size() == 5) {
    if (tensor == ConvTensor::kImages) op.d = shape[2];
    if (tensor == ConvTensor::kFilters) op.t = shape[2];
    shape.erase(shape.begin() + 2);
  }
  Index derived = 0;
  if (tensor == ConvTensor::kImages) adoptSizes(shape, {&op.n, &op.c, &op.h, &op.w});
  if (tensor == ConvTensor::kMaps) adoptSizes(shape, {&op.n, &op.k, &derived, &derived});
  if (tensor == ConvTensor::kFilters) adoptSizes(shape, {&op.k, &derived, &op.r, &op.s});
  Index channels = kUnset;
  adoptSizes(shape, {&channels, &derived, &derived});
  return channels;
}

/// With no axis marked as summed.
Operand operandOf(const Convolution& op, ConvTensor tensor, std::string_view name, const std::string& source);

/// `operand` with its spatial axes summed, and `axis` too: whole, or in as many parts as there are groups.
Operand summedAlong(Operand operand, int axis, Index parts = 1);

}  // namespace gpuconform
