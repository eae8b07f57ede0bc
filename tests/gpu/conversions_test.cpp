// The narrow types against the conversions in CUDA's headers, on every bit pattern. This needs no GPU.

#include <gtest/gtest.h>

#include <bit>

#include "gpuconform/kernels/cuda/types.h"

namespace gpuconform {
namespace {

template <class Theirs>
Theirs convertedByCuda(double value) {
  if constexpr (sizeof(Theirs) == 2) {
    return Theirs(value);
  } else {
    // The constructors of FP8 saturate.
    const auto kind = std::is_same_v<Theirs, __nv_fp8_e4m3> ? __NV_E4M3 : __NV_E5M2;
    return std::bit_cast<Theirs>(__nv_cvt_double_to_fp8(value, __NV_NOSAT, kind));
  }
}

template <class Theirs>
class Conversion : public testing::Test {
 protected:
  using Ours = typename SameBits<Theirs>::Type;
  using Bits = decltype(Ours::bits);
  static constexpr int kPatterns = 1 << (8 * sizeof(Bits));

  static float theirValueOf(int bits) { return static_cast<float>(std::bit_cast<Theirs>(static_cast<Bits>(bits))); }

  static void expectSameRounding(double value) {
    const Ours ours(value);
    const auto theirs = std::bit_cast<Bits>(convertedByCuda<Theirs>(value));
    EXPECT_TRUE(std::isnan(theirValueOf(theirs)) ? std::isnan(theirValueOf(ours.bits)) : ours.bits == theirs)
        << std::hexfloat << value;
  }
};

using NarrowTypes = testing::Types<__half, __nv_bfloat16, __nv_fp8_e4m3, __nv_fp8_e5m2>;
TYPED_TEST_SUITE(Conversion, NarrowTypes);

TYPED_TEST(Conversion, ReadsEveryBitPattern) {
  for (int bits = 0; bits < this->kPatterns; ++bits) {
    const float ours = std::bit_cast<typename TestFixture::Ours>(static_cast<typename TestFixture::Bits>(bits));
    const float theirs = this->theirValueOf(bits);
    ASSERT_TRUE(sameValue(ours, theirs)) << bits;
    ASSERT_TRUE(std::isnan(ours) || std::signbit(ours) == std::signbit(theirs)) << bits;
  }
}

TYPED_TEST(Conversion, RoundsEveryNumberEveryTieAndTheirNeighbours) {
  for (int bits = 0; bits < this->kPatterns && !this->HasFailure(); ++bits) {
    const double value = this->theirValueOf(bits);
    if (!std::isfinite(value)) continue;
    const double tie = value + std::copysign(ulpOf(kPrecisionOf<TypeParam>, value) / 2, value);
    for (const double each : {value, tie}) {
      for (const double toward : {-HUGE_VAL, each, HUGE_VAL}) this->expectSameRounding(std::nextafter(each, toward));
    }
  }
}

TYPED_TEST(Conversion, RoundsWhatIsFarOutOfRange) {
  for (int exponent = -1074; exponent <= 1024; ++exponent) {
    for (const double sign : {-1.0, 1.0}) this->expectSameRounding(std::ldexp(sign * 1.25, exponent));
  }
  this->expectSameRounding(NAN);
}

TYPED_TEST(Conversion, HasTheLimitsOfItsFormat) {
  double largest = 0;
  double smallest = HUGE_VAL;
  for (int bits = 1; bits < this->kPatterns / 2; ++bits) {
    const double value = this->theirValueOf(bits);
    if (!std::isfinite(value)) continue;
    largest = std::max(largest, value);
    smallest = std::min(smallest, value);
  }
  const Format& format = formatOf(kPrecisionOf<TypeParam>);
  EXPECT_EQ(format.largest, largest);
  EXPECT_EQ(format.smallestSubnormal, smallest);
  EXPECT_EQ(format.smallestNormal, this->theirValueOf(1 << (format.bits - 1)));
  EXPECT_TRUE(std::isnan(this->theirValueOf(static_cast<int>(format.poison))));
}

}  // namespace
}  // namespace gpuconform
