#pragma once

#include <cstdint>
#include <functional>

#include "gpuconform/ops/case.h"
#include "src/support/dice.h"

namespace gpuconform {

/// Each allows a case some tens of times the work of the one before.
enum class CaseSize : std::uint8_t { kTiny, kSmall, kMedium, kLarge };

/// The cases of one op in one type that a hunt may try.
struct Terrain {
  /// It may be invalid.
  std::function<Case(CaseSize, Dice&)> draw;
  /// Of a valid case.
  std::function<bool(const Case&, CaseSize)> isWithin;
};

}  // namespace gpuconform
