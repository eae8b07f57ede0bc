#pragma once

#include <array>
#include <numeric>
#include <optional>
#include <sstream>

#include "plain.h"

// A convolution by its definition. The keys are those of a case, so that one can be pasted.

using Numbers = std::vector<std::int64_t>;

inline Numbers numbersIn(const std::string& text) {
  Numbers values;
  std::istringstream words(text);
  for (std::string word; std::getline(words, word, ',');) values.push_back(std::stol(word));
  return values;
}

enum Role : std::uint8_t { kImages, kFilters, kMaps };

inline std::optional<Role> outputOf(const std::string& op) {
  if (op == "conv_backward_data") return kImages;
  if (op == "conv_backward_filter") return kFilters;
  return op == "conv_forward" ? std::optional(kMaps) : std::nullopt;
}

struct TensorShape {
  Numbers sizes, strides;

  [[nodiscard]] long count() const { return std::reduce(sizes.begin(), sizes.end(), 1L, std::multiplies()); }
  [[nodiscard]] long channelOf(long element) const { return element / strides[1] % sizes[1]; }
};

struct Convolution {
  Role output;
  long groups;
  bool flips, isChannelsLast;
  Numbers stride, pad, dilation;
  std::array<TensorShape, 3> tensors;

  Convolution(const Settings& settings, Role computed)
      : output(computed),
        groups(settings.number("groups", 1)),
        flips(settings.text("flip", "false") == "true"),
        isChannelsLast(settings.text("layout", "nchw") == "nhwc") {
    const auto size = [&](const char* key) -> long { return settings.number(key, 1); };
    Numbers images = {size("n"), size("c"), size("h"), size("w")};
    Numbers filters = {size("k"), size("c") / groups, size("r"), size("s")};
    if (size("d") > 1 || size("t") > 1) {
      images.insert(images.begin() + 2, size("d"));
      filters.insert(filters.begin() + 2, size("t"));
    }
    const std::size_t axes = images.size() - 2;
    stride = perAxis(settings.text("stride", "1"), axes);
    pad = perAxis(settings.text("pad", "0"), axes);
    dilation = perAxis(settings.text("dilation", "1"), axes);
    Numbers maps = {size("n"), size("k")};
    for (std::size_t i = 0; i < axes; ++i)
      maps.push_back((images[i + 2] + 2 * pad[i] - (filters[i + 2] - 1) * dilation[i] - 1) / stride[i] + 1);
    tensors = {packed(images), packed(filters), packed(maps)};
  }

  /// Calls `visit` for each product, with the places of its element in the images, the filters and the maps.
  template <class Visit>
  void forEachTerm(Visit visit) const {
    const auto& [images, filters, maps] = tensors;
    const long channels = filters.sizes[1], filtersPerGroup = filters.sizes[0] / groups;
    forEachTap(0, {}, [&](const std::array<long, 3>& start) {
      for (long n = 0; n < images.sizes[0]; ++n) {
        for (long k = 0; k < filters.sizes[0]; ++k) {
          for (long c = 0; c < channels; ++c) {
            visit({start[kImages] + n * images.strides[0] + (k / filtersPerGroup * channels + c) * images.strides[1],
                   start[kFilters] + k * filters.strides[0] + c * filters.strides[1],
                   start[kMaps] + n * maps.strides[0] + k * maps.strides[1]});
          }
        }
      }
    });
  }

 private:
  static Numbers perAxis(const std::string& text, std::size_t axes) {
    Numbers values = numbersIn(text);
    values.resize(axes, values.front());
    return values;
  }

  [[nodiscard]] TensorShape packed(const Numbers& sizes) const {
    std::vector<std::size_t> outermostFirst(sizes.size());
    std::iota(outermostFirst.begin(), outermostFirst.end(), 0);
    if (isChannelsLast) std::rotate(outermostFirst.begin() + 1, outermostFirst.begin() + 2, outermostFirst.end());
    TensorShape shape{sizes, Numbers(sizes.size())};
    long step = 1;
    for (auto axis = outermostFirst.rbegin(); axis != outermostFirst.rend(); step *= sizes[*axis++])
      shape.strides[*axis] = step;
    return shape;
  }

  template <class Visit>
  void forEachTap(std::size_t axis, const std::array<long, 3>& start, const Visit& visit) const {
    if (axis == stride.size()) return visit(start);
    const auto& [images, filters, maps] = tensors;
    const std::size_t i = axis + 2;
    for (long place = 0; place < maps.sizes[i]; ++place) {
      for (long tap = 0; tap < filters.sizes[i]; ++tap) {
        const long pixel = place * stride[axis] + tap * dilation[axis] - pad[axis];
        if (pixel < 0 || pixel >= images.sizes[i]) continue;
        const long weight = flips ? filters.sizes[i] - 1 - tap : tap;
        forEachTap(axis + 1,
                   {start[kImages] + pixel * images.strides[i], start[kFilters] + weight * filters.strides[i],
                    start[kMaps] + place * maps.strides[i]},
                   visit);
      }
    }
  }
};
