#pragma once

#include <optional>
#include <string_view>

#include "gpuconform/ops/family.h"

namespace gpuconform {

/// The magnitudes of a family's values.
enum class Spread : std::uint8_t {
  kOne,   ///< all finite, and about alike and ordinary
  kWide,  ///< unlike, extreme or not finite
  kTiny,  ///< every term is subnormal, or has a subnormal factor
};

/// The row ops list their families themselves, and some are for those alone.
enum class Use : std::uint8_t { kSums, kDivision, kBoth, kNeither };

/// What only some families promise of their sums.
struct SumFacts {
  /// The most that a term adds to the size of a sum; 0 where sums grow as a square root. A family without it is not
  /// judged in a class with a narrow range.
  std::optional<double> growth = {};
  std::optional<int> factorBits = {};  ///< the longest significand, whatever the precision
  bool hasRandomIntegers = false;      ///< of both signs, so that partial sums stay small
  bool hasRoomForAnyScale = false;     ///< exact under a long alpha or beta too
  bool suitsIntegers = true;
};

/// What the rest of the program may know of an input family. The recipes are in src/inputs.
struct FamilyFacts {
  Family family;
  std::string_view name;
  Spread spread;
  Terms terms;  ///< of a sum, where alpha and beta are short
  Use use;
  SumFacts sums = {};

  [[nodiscard]] bool isForSums() const { return use == Use::kSums || use == Use::kBoth; }
  [[nodiscard]] bool isForDivision() const { return use == Use::kDivision || use == Use::kBoth; }
};

const FamilyFacts& factsOf(Family family);

}  // namespace gpuconform
