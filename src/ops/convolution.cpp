#include "gpuconform/ops/convolution.h"

#include <algorithm>
#include <numeric>

#include "src/ops/convolution_parts.h"

namespace gpuconform {

std::array<ConvAxis, 3> Convolution::axes() const {
  const int first = 3 - spatialRank();
  const auto axis = [&](int index, Index input, Index filter) -> ConvAxis {
    if (index < first) return {1, 1, 1, 1, 0, 1};
    const auto of = [&](const Indices& list) { return list.size() == 1 ? list[0] : list.at(index - first); };
    const Index room = input + 2 * of(pad) - checkedProduct(filter - 1, of(dilation)) - 1;
    return {input, filter, room < 0 ? 0 : room / of(stride) + 1, of(stride), of(pad), of(dilation)};
  };
  return {axis(0, d, t), axis(1, h, r), axis(2, w, s)};
}

Index Convolution::positionsInMap() const {
  Index positions = 1;
  for (const ConvAxis& axis : axes()) positions = checkedProduct(positions, axis.output);
  return positions;
}

void Convolution::check() const {
  checkSum();
  expect(std::min({n, c, d, h, w, k, t, r, s, groups}) >= 1, "a convolution has no empty sizes; use 1 or more");
  expect(c % groups == 0 && k % groups == 0, "groups does not divide c and k; make both multiples of it");
  for (const Indices* list : {&stride, &pad, &dilation}) {
    expect(list->size() == 1 || std::ssize(*list) == spatialRank(),
           "stride, pad and dilation take one value, or one per spatial axis, as in stride=2,1");
  }
  expect(std::ranges::min(stride) >= 1 && std::ranges::min(dilation) >= 1, "a stride or dilation is 0; use 1 or more");
  expect(positionsInMap() > 0,
         "the filter is larger than the padded image; lower t, r, s or dilation, or raise d, h, w or pad");
}

Layout Convolution::layoutOf(ConvTensor tensor) const {
  const bool isFilter = tensor == ConvTensor::kFilters;
  const bool isImage = tensor == ConvTensor::kImages;
  Indices shape = isFilter ? Indices{k, c / groups} : Indices{n, isImage ? c : k};
  for (int axis = 3 - spatialRank(); axis < 3; ++axis) {
    const ConvAxis along = axes()[axis];
    shape.push_back(isFilter ? along.filter : (isImage ? along.input : along.output));
  }
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (layout == ImageLayout::kNhwc) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  Layout packed = Layout::packed(shape, order);
  packed.offset = offset;
  return packed;
}

Operand operandOf(const Convolution& op, ConvTensor tensor, std::string_view name, const std::string& source) {
  Operand operand{
      name, {{tensor == ConvTensor::kFilters ? "filter" : "image"}, {"channel"}}, op.layoutOf(tensor), source};
  for (int axis = 3 - op.spatialRank(); axis < 3; ++axis)
    operand.axes.push_back({std::array{"plane", "row", "column"}[axis]});
  return operand;
}

Operand summedAlong(Operand operand, int axis, Index parts) {
  for (std::size_t spatial = 2; spatial < operand.axes.size(); ++spatial) operand.axes[spatial].summed = true;
  operand.axes[axis].summed = true;
  operand.axes[axis].parts = parts;
  return operand;
}

ImageStrides imageStrides(const Layout& layout) {
  const Indices& strides = layout.strides;
  const int rank = layout.rank();
  return {strides[0], strides[1], rank == 5 ? strides[2] : 0, strides[rank - 2], strides[rank - 1]};
}

}  // namespace gpuconform
