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

/// dw = alpha * (the gradient of a convolution with respect to its filter) + beta * dw.
/// x is n x c x [d x] h x w, dy is n x k x (output sizes), and dw is k x c/groups x [t x] r x s.
struct ConvBackwardFilter : SumOp {
  static constexpr std::string_view kName = "conv_backward_filter";
  static constexpr int kOperands = 3;
  static constexpr double kWorkspaceFactor = 256;  ///< an FFT gives each pair of channels a plane

  template <class T, class Out = T>
  struct Pointers {
    const T* x;
    const T* dy;
    Out* dw;
  };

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
  std::string x, dy, dw;

  [[nodiscard]] int spatialRank() const { return d > 1 || t > 1 ? 3 : 2; }

  /// Depth, height and width. A 2-D convolution has a depth of one.
  [[nodiscard]] std::array<ConvAxis, 3> axes() const;
  [[nodiscard]] Index sumLength() const;

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  void check() const;
  [[nodiscard]] Operands operands() const;
};

/// Of one of the operands above.
ImageStrides imageStrides(const Layout& layout);

}  // namespace gpuconform
