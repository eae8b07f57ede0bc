#include "src/inputs/sum_recipe.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "src/inputs/draw.h"
#include "src/support/hash.h"
#include "src/support/vector_unit.h"

// The exact families rest on one fact: if all terms are multiples of a power of two q and the sum of their magnitudes
// is at most 2^p q, every partial sum in any order is representable. A spike takes up to 3/4 of that room and the
// terms of magnitude one up to 1/8.

namespace gpuconform {
namespace {

bool isBesidePowerOfTwo(Index position) {
  const auto place = static_cast<std::uint64_t>(position);
  return std::has_single_bit(place + 1) || std::has_single_bit(place) || std::has_single_bit(place - 1);
}

// An odd integer of `width` bits.
double fullInteger(std::uint64_t bits, int width) {
  return oddBetween(bits, Index{1} << (width - 1), (Index{1} << width) - 1);
}

double fullSignificand(std::uint64_t bits, int width) { return fullInteger(bits, width) * powerOfTwo(1 - width); }

}  // namespace

SumRecipe::SumRecipe(const Case& anyCase, Side side, std::uint64_t key)
    : side_(side), key_(key), format_(formatOf(precisionOf(anyCase))), isSelfProduct_(isSelfProduct(anyCase)) {
  const SumOp& op = *partOf<SumOp>(anyCase);
  family_ = op.data;
  // An addend would need the scales of both its row and its column. Narrow inputs stay in the range of half.
  if (op.beta == 0 && family_ >= Family::kSpikeA && family_ <= Family::kPowers) lineExponent_ = op.bits == 0 ? 8 : 4;
  operandBits_ = op.bits == 0 ? format_.bits : static_cast<int>(op.bits);
  sumBits_ = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max<Index>(sumLengthOf(anyCase), 1) - 1)));
  integerBits_ = format_.bits - sumBits_ - (std::abs(op.alpha) == 1 && op.beta == 0 ? 0 : 3);
  crossLimit_ =
      std::min(static_cast<Index>(std::sqrt(0.75 * powerOfTwo(format_.bits))), (Index{1} << operandBits_) - 1);
  if (family_ == Family::kLarge) factorScale_ = powerOfTwo((format_.maxExponent - sumBits_ - 4) / 2);
  if (family_ == Family::kSmall) factorScale_ = powerOfTwo(-format_.maxExponent / 3);
}

template <class T>
void SumRecipe::write(const Sites& sites, T* values) const {
  vectorized([&sites, values, recipe = *this] {
    const Index count = sites.count;
    std::array<std::uint64_t, Sites::kMost> lineBits;
    std::array<std::uint64_t, Sites::kMost> bits;
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
      lineBits[i] = hashOf(recipe.key_, sites.line[i]);
      bits[i] = hashOf(lineBits[i], sites.position[i]);
    }
    if (recipe.family_ == Family::kSigned) {
#pragma omp simd
      for (Index i = 0; i < count; ++i) values[i] = static_cast<T>(signedUniform(bits[i]));
      return;
    }
    for (Index i = 0; i < count; ++i) {
      const Site site{sites.line[i], sites.position[i], sites.slot[i], sites.slots[i]};
      values[i] = static_cast<T>(recipe.valueAt(site, lineBits[i], bits[i]));
    }
  });
}

template void SumRecipe::write(const Sites&, float*) const;
template void SumRecipe::write(const Sites&, double*) const;

inline double SumRecipe::valueAt(const Site& site, std::uint64_t lineBits, std::uint64_t bits) const {
  // One matrix is both factors of a self product: its lines take turns, so that unlike lines meet as usual.
  const Side side = isSelfProduct_ && side_ == Side::kLeft && site.line % 2 == 1 ? Side::kRight : side_;
  if (family_ == Family::kOnes) return std::abs(filler(side, site, bits));
  if (family_ == Family::kInt8) return static_cast<double>(between(bits, -127, 127));
  if (family_ < Family::kSpikeA) return continuous(side, site, lineBits, bits);
  if (side == Side::kAddend) return signOf(bits) * unitOf(Side::kLeft, 0) * unitOf(Side::kRight, 0);
  const double scale = powerOfTwo(static_cast<int>(between(scramble(lineBits), -lineExponent_, lineExponent_)));
  return exactFactor(side, site, lineBits, bits) * scale;
}

inline double SumRecipe::continuous(Side side, const Site& site, std::uint64_t lineBits, std::uint64_t bits) const {
  if (family_ == Family::kPositive) return unitInterval(bits);
  if (family_ == Family::kNonfinite) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    constexpr std::array kValues = {kInfinity, std::numeric_limits<double>::quiet_NaN(), -kInfinity};
    // Most lines stay finite, to show a NaN that spreads too far.
    const Index period = side == Side::kLeft ? 6 : 10;
    if (site.line % period == period / 3 && site.slot == between(lineBits, 0, site.slots - 1)) {
      return kValues[site.line / period % 3];
    }
  }
  return signedUniform(bits) * factorScale_ * (side == Side::kAddend ? factorScale_ : 1);
}

inline double SumRecipe::exactFactor(Side side, const Site& site, std::uint64_t lineBits, std::uint64_t bits) const {
  const bool isLeft = side == Side::kLeft;
  const double sign = signOf(bits);
  const Index chosen = between(lineBits, 0, site.slots - 1);
  switch (family_) {
    case Family::kSpikeA:
    case Family::kSpikeB:
      if (site.slot != chosen || isLeft != (family_ == Family::kSpikeA)) break;
      return sign * oddBetween(bits, Index{1} << (operandBits_ - 1), Index{3} << (operandBits_ - 2));
    case Family::kCross:
      if (site.position != 0) break;
      return sign * oddBetween(bits, crossLimit_ * 71 / 100 + 1, crossLimit_);
    case Family::kIntegers: {
      const int width = std::clamp((integerBits_ + (isLeft ? 1 : 0)) / 2, 1, operandBits_);
      return filler(side, site, bits) * oddBetween(bits, 1, (Index{1} << width) - 1);
    }
    case Family::kRounding:
      return !isLeft || site.slot == chosen ? sign * fullSignificand(bits, operandBits_) : 0;
    case Family::kRoundingSum:
      if (!isLeft) return sign * unitOf(side, bits);
      if (site.slot != chosen && site.slot != (chosen + 1 + site.slots / 2) % site.slots) return 0;
      return sign * fullSignificand(bits, operandBits_);
    case Family::kPowers:
      return !isLeft || site.slot == chosen ? sign * unitOf(side, bits) : 0;
    default:
      return filler(side, site, bits) * unitOf(side, bits);
  }
  return filler(side, site, bits);
}

// The power of two by which a family multiplies the signs of one factor.
inline double SumRecipe::unitOf(Side side, std::uint64_t bits) const {
  const bool isLeft = side == Side::kLeft;
  const int lowest = 3 - format_.maxExponent - format_.bits;
  switch (family_) {
    case Family::kSubnormal:
      return isLeft ? format_.smallestSubnormal : 0x1p40;
    case Family::kUnderflow:
      return powerOfTwo(isLeft ? lowest - lowest / 2 : lowest / 2);
    default:
      return powerOfTwo(static_cast<int>(between(bits, 0, 3)));
  }
}

// A random sign, or zero in the left factor of a sum too long for the significand. Kernels change course at the ends
// and beside powers of two, so those terms stay.
inline double SumRecipe::filler(Side side, const Site& site, std::uint64_t bits) const {
  const Index room = Index{1} << (format_.bits - 3);
  const bool kept = side != Side::kLeft || site.slots <= room || site.slot == 0 || site.slot >= site.slots - 2 ||
                    isBesidePowerOfTwo(site.slot) || between(scramble(bits), 0, site.slots) < room / 2;
  return kept ? signOf(bits) : 0;
}

}  // namespace gpuconform
