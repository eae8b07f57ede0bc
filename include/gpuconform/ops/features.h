#pragma once

#include <cstdint>
#include <initializer_list>

#include "gpuconform/ops/names.h"

namespace gpuconform {

/// The keys that a subject gets off their default only if it says that it takes them.
enum class Feature : std::uint8_t { kOut, kBType, kLayout, kScale, kBiasAxis, kActivation, kAdditiveMask, kWeightType };
inline Names namesOf(Feature /*tag*/) {
  return {"out", "b_type", "layout", "scale", "bias_axis", "activation", "additive_mask", "weight_type"};
}

class Features {
 public:
  constexpr Features() = default;
  constexpr Features(std::initializer_list<Feature> features) {
    for (const Feature feature : features) set(feature, true);
  }

  constexpr Features& set(Feature feature, bool isOn) {
    bits_ = isOn ? bits_ | bitOf(feature) : bits_ & ~bitOf(feature);
    return *this;
  }

  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }

  [[nodiscard]] constexpr Features without(Features others) const {
    others.bits_ = bits_ & ~others.bits_;
    return others;
  }

  [[nodiscard]] Names names() const {
    Names listed;
    for (const std::string_view name : namesOf(Feature{})) {
      if ((bits_ & bitOf(parseName<Feature>(name, "feature"))) != 0) listed.push_back(name);
    }
    return listed;
  }

 private:
  static constexpr std::uint32_t bitOf(Feature feature) { return 1U << static_cast<int>(feature); }

  std::uint32_t bits_ = 0;
};

}  // namespace gpuconform
