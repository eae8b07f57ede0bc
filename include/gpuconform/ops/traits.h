#pragma once

#include <cstdint>

#include "gpuconform/ops/features.h"
#include "gpuconform/ops/names.h"
#include "gpuconform/ops/need.h"

namespace gpuconform {

/// How a subject computes, which decides the rule that it is held to. docs/pass-rule.md describes each class.
enum class Arithmetic : std::uint8_t {
  kIeee,
  kTf32,
  kHalf,
  kFft,
  kWinograd3,
  kWinograd5,
  kEmulated,
  kWinograd3Tf32,
  kWinograd5Tf32,
  kFastSum,
  kNarrowPartials,
  kNarrowSum,
  kFastSumNarrowPartials,
  kFastMath
};
Names namesOf(Arithmetic /*tag*/);

/// What a subject declares about itself.
struct Traits {
  Arithmetic arithmetic = Arithmetic::kIeee;
  bool repeatable = false;     ///< promises the same bits on every run
  bool atomics = false;        ///< adds with atomics, which flush subnormal floats to zero
  bool flushesToZero = false;  ///< may take any subnormal input, step or result for zero
  bool mayLoseNan = false;     ///< may lose a NaN or an infinity, or spread it over its channel
  Features features = {};
  int splits = 16;           ///< under narrow_partials: into how many parts it may split a sum
  Needs needs = {};          ///< of a subject; those of a variant do not count
  bool takesStream = false;  ///< orders all its work on the stream of the call
  bool capturable = false;   ///< and never waits for it, so that a graph can hold the call

  bool operator==(const Traits&) const = default;
};

}  // namespace gpuconform
