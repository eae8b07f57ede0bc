#pragma once

#include <array>
#include <string>

#include "gpuconform/ops/op.h"

namespace gpuconform {

enum class ImageLayout : std::uint8_t { kNchw, kNhwc };
inline Names namesOf(ImageLayout /*tag*/) { return {"nchw", "nhwc"}; }

/// One spatial axis of a convolution: output position p and filter tap t read input position
/// p * stride + t * dilation - pad.
struct ConvAxis {
  Index input;
  Index filter;
  Index output;
  Index stride;
  Index pad;
  Index dilation;
};

/// The strides of a tensor along its first axis, its channels, depth, height and width.
struct ImageStrides {
  Index outer;
  Index channel;
  Index depth;
  Index height;
  Index width;
};

/// The images are n x c x [d x] h x w, the filters are k x c/groups x [t x] r x s, and the maps that these make of them
/// are n x k x (output sizes).
enum class ConvTensor : std::uint8_t { kImages, kFilters, kMaps };

/// What the three convolutions share.
struct Convolution : SumOp {
  static constexpr int kOperands = 3;
  static constexpr double kWorkspaceFactor = 256;  ///< an FFT gives each pair of channels a plane

  Index n = kUnset;
  Index c = kUnset;
  Index d = 1;
  Index h = kUnset;
  Index w = kUnset;
  Index k = kUnset;
  Index t = 1;
  Index r = kUnset;
  Index s = kUnset;
  Indices stride = {1};  ///< one value for all axes, or one for each
  Indices pad = {0};
  Indices dilation = {1};
  Index groups = 1;
  ImageLayout layout = ImageLayout::kNchw;
  bool flip = false;  ///< true convolution, in place of cross-correlation
  Index offset = 0;

  [[nodiscard]] int spatialRank() const { return d > 1 || t > 1 ? 3 : 2; }

  /// Depth, height and width. A 2-D convolution has a depth of one.
  [[nodiscard]] std::array<ConvAxis, 3> axes() const;

  [[nodiscard]] Index taps() const { return checkedProduct(checkedProduct(t, r), s); }
  [[nodiscard]] Index positionsInMap() const;

  [[nodiscard]] Layout layoutOf(ConvTensor tensor) const;

  void check() const;
};

/// Of an operand of a convolution.
ImageStrides imageStrides(const Layout& layout);

}  // namespace gpuconform
