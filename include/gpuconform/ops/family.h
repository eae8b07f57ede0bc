#pragma once

#include <cstdint>

#include "gpuconform/ops/names.h"

namespace gpuconform {

/// The kinds of generated input. docs/cases.md says what each one finds.
enum class Family : std::uint8_t {
  kSigned,
  kPositive,
  kOnes,
  kLarge,
  kSmall,
  kNonfinite,
  kInt8,
  kSpikeA,
  kSpikeB,
  kCross,
  kIntegers,
  kRounding,
  kRoundingSum,
  kPowers,
  kSubnormal,
  kUnderflow,
  kNearMultiple,
  kSpecial,
  kWide,
  kCancel,
  kTies,
  kNegative,
  kShifted,
  kAscending,
  kPeak,
  kMasked,
  kLookup,
  kCensus,
  kAll,
};
Names namesOf(Family /*tag*/);

/// What a family promises about the terms of a sum, and so which row of the pass rule applies.
enum class Terms : std::uint8_t {
  kExact,       ///< no sum depends on its order
  kRandomSign,  ///< independent, continuous, and as often negative as positive
  kArbitrary,
};

}  // namespace gpuconform
