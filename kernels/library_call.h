#pragma once

#include <limits>
#include <map>
#include <type_traits>

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

inline const std::vector<Precision> kWideTypes = {Precision::kFloat, Precision::kDouble};
inline const std::vector<Precision> kTypesOf16Bits = {Precision::kHalf, Precision::kBfloat16};

inline std::vector<Precision> operator+(std::vector<Precision> first, const std::vector<Precision>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline constexpr Features kFeaturesOfGemm = {Feature::kOut,   Feature::kBType,    Feature::kLayout,
                                             Feature::kScale, Feature::kBiasAxis, Feature::kActivation};

inline constexpr Features kAllFeatures =
    Features(kFeaturesOfGemm).set(Feature::kAdditiveMask, true).set(Feature::kWeightType, true);

/// Of a call that launches all its work on the stream that it is given, and waits for none.
inline Traits asynchronous(Traits traits) {
  traits.takesStream = traits.capturable = true;
  return traits;
}

/// Some enumerators of a library, by value, as the build finds them in its header.
using Enumerators = std::map<Index, std::string_view>;

inline std::string nameIn(const Enumerators& names, Index value) {
  return names.contains(value) ? std::string(names.at(value)) : std::to_string(value);
}

/// Alpha and beta, for a library that takes pointers to them.
class Scalars {
 public:
  Scalars(const SumOp& op, Precision type) {
    formatOf(type).encode(alpha_.data(), 0, op.alpha);
    formatOf(type).encode(beta_.data(), 0, op.beta);
  }
  explicit Scalars(const SumOp& op) : Scalars(op, formatOf(op.precision).accumulator) {}

  [[nodiscard]] const void* alpha() const { return alpha_.data(); }
  [[nodiscard]] const void* beta() const { return beta_.data(); }

 private:
  alignas(double) std::array<std::byte, sizeof(double)> alpha_{};
  alignas(double) std::array<std::byte, sizeof(double)> beta_{};
};

/// Whichever of a library's two functions or constants is for T.
template <class T, class ForFloat, class ForDouble>
constexpr auto pick(ForFloat forFloat, ForDouble forDouble) {
  if constexpr (std::is_same_v<T, float>) {
    return forFloat;
  } else {
    static_assert(std::is_same_v<T, double>);
    return forDouble;
  }
}

/// A size in the integer type that a library takes.
template <class Integer = int>
Integer narrow(Index size) {
  if (size > std::numeric_limits<Integer>::max())
    throw Unsupported("a size does not fit the library's 32-bit integers");
  return static_cast<Integer>(size);
}

}  // namespace gpuconform
