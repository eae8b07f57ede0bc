#include "src/engine/hunt/novelty.h"

#include <algorithm>
#include <bit>

#include "gpuconform/ops/variant_name.h"
#include "src/support/hash.h"

namespace gpuconform {
namespace {

using Hashes = std::vector<std::uint64_t>;

// Of a whole number, its octave with its alignment, and the remainder that vector loops leave.
Hashes featuresIn(Case anyCase) {
  Hashes features;
  for (const Field& field : fieldsOf(anyCase)) {
    const std::uint64_t key = hashOf(0, field.key);
    if (field.as<Index>() != nullptr) {
      const auto size = static_cast<std::uint64_t>(field.size());
      features.push_back(hashOf(hashOf(key, std::bit_width(size)), std::min(std::countr_zero(size), 7)));
      features.push_back(hashOf(~key, size % 16));
    } else if (field.as<std::string>() == nullptr) {
      features.push_back(hashOf(key, field.text()));
    }
  }
  return features;
}

Hashes pairsIn(const Case& anyCase) {
  const Hashes features = featuresIn(anyCase);
  Hashes pairs;
  for (std::size_t i = 0; i < features.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) pairs.push_back(hashOf(features[i], features[j]));
  }
  return pairs;
}

}  // namespace

int Novelty::newPairsIn(const Case& anyCase) const {
  return static_cast<int>(
      std::ranges::count_if(pairsIn(anyCase), [&](std::uint64_t pair) { return !seen_.contains(pair); }));
}

void Novelty::add(const Case& anyCase) {
  for (const std::uint64_t pair : pairsIn(anyCase)) seen_.insert(pair);
}

bool Novelty::add(const std::string& subject, const std::string& variant, const Trace& trace) {
  const std::size_t before = seen_.size();
  if (!trace.kernels.empty()) {
    for (const Trace::Kernel& kernel : trace.kernels) seen_.insert(hashOf(1, kernel.name));
    tracesInVain_ = seen_.size() > before ? 0 : tracesInVain_ + 1;
  } else {
    const VariantName name = VariantName::parse(variant);
    const std::uint64_t key = hashOf(hashOf(2, subject), name.base);
    seen_.insert(key);
    for (const auto& [option, value] : name.options) seen_.insert(hashOf(hashOf(key, option), value));
  }
  return seen_.size() > before;
}

double Novelty::shareToTrace() const { return std::max(4.0 / (16 + tracesInVain_), 1.0 / 32); }

}  // namespace gpuconform
