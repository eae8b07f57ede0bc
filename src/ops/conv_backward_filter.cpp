#include "gpuconform/ops/conv_backward_filter.h"

#include <algorithm>
#include <numeric>

namespace gpuconform {

std::array<ConvAxis, 3> ConvBackwardFilter::axes() const {
  const int first = 3 - spatialRank();
  const auto axis = [&](int index, Index input, Index filter) -> ConvAxis {
    if (index < first) return {1, 1, 1, 1, 0, 1};
    const auto of = [&](const Indices& list) { return list.size() == 1 ? list[0] : list.at(index - first); };
    const Index room = input + 2 * of(pad) - checkedProduct(filter - 1, of(dilation)) - 1;
    return {input, filter, room < 0 ? 0 : room / of(stride) + 1, of(stride), of(pad), of(dilation)};
  };
  return {axis(0, d, t), axis(1, h, r), axis(2, w, s)};
}

Index ConvBackwardFilter::sumLength() const {
  Index length = n;
  for (const ConvAxis& axis : axes()) length = checkedProduct(length, axis.output);
  return length;
}

Fields ConvBackwardFilter::fields() {
  return sumFields({{"n", n},
                    {"c", c},
                    {"d", d},
                    {"h", h},
                    {"w", w},
                    {"k", k},
                    {"t", t},
                    {"r", r},
                    {"s", s},
                    {"stride", stride},
                    {"pad", pad},
                    {"dilation", dilation},
                    {"groups", groups},
                    {"layout", layout},
                    {"flip", flip}},
                   {{"offset", offset}}, {{"x", x}, {"dy", dy}, {"dw", dw}});
}

void ConvBackwardFilter::adopt(std::string_view operand, const Indices& shape) {
  Indices planar = shape;
  if (shape.size() == 5) {
    if (operand == "x") d = shape[2];
    if (operand == "dw") t = shape[2];
    planar.erase(planar.begin() + 2);
  }
  Index derived = 0;
  if (operand == "x") adoptSizes(planar, {&n, &c, &h, &w});
  if (operand == "dy") adoptSizes(planar, {&n, &k, &derived, &derived});
  if (operand == "dw") adoptSizes(planar, {&k, &derived, &r, &s});
}

void ConvBackwardFilter::check() const {
  checkSum();
  expect(std::min({n, c, d, h, w, k, t, r, s, groups}) >= 1, "a convolution has no empty sizes; use 1 or more");
  expect(c % groups == 0 && k % groups == 0, "groups does not divide c and k; make both multiples of it");
  for (const Indices* list : {&stride, &pad, &dilation}) {
    expect(list->size() == 1 || std::ssize(*list) == spatialRank(),
           "stride, pad and dilation take one value, or one per spatial axis, as in stride=2,1");
  }
  expect(std::ranges::min(stride) >= 1 && std::ranges::min(dilation) >= 1, "a stride or dilation is 0; use 1 or more");
  expect(sumLength() > 0, "the filter is larger than the padded image; use a smaller filter or more padding");
}

Operands ConvBackwardFilter::operands() const {
  const auto tensor = [&](std::string_view name, Index outer, Index channels, Index ConvAxis::* extent,
                          const std::string& source) {
    const bool isFilter = extent == &ConvAxis::filter;
    Operand operand{name, {{isFilter ? "filter" : "image", !isFilter}, {"channel"}}, {}, source};
    Indices shape = {outer, channels};
    for (int axis = 3 - spatialRank(); axis < 3; ++axis) {
      operand.axes.push_back({std::array{"plane", "row", "column"}[axis], !isFilter});
      shape.push_back(axes()[axis].*extent);
    }
    std::vector<int> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    if (layout == ImageLayout::kNhwc) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    operand.layout = Layout::packed(shape, order);
    operand.layout.offset = offset;
    return operand;
  };
  return sumOperands({tensor("x", n, c, &ConvAxis::input, x), tensor("dy", n, k, &ConvAxis::output, dy)},
                     tensor("dw", k, c / groups, &ConvAxis::filter, dw));
}

ImageStrides imageStrides(const Layout& layout) {
  const Indices& strides = layout.strides;
  const int rank = layout.rank();
  return {strides[0], strides[1], rank == 5 ? strides[2] : 0, strides[rank - 2], strides[rank - 1]};
}

}  // namespace gpuconform
