#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuconform/ops/layout.h"
#include "gpuconform/ops/names.h"

namespace gpuconform {

enum class Trans : std::uint8_t { kN, kT };
inline Names namesOf(Trans /*tag*/) { return {"n", "t"}; }

/// The order of the columns within each row of a CSR matrix.
enum class Columns : std::uint8_t { kSorted, kReversed, kShuffled };
inline Names namesOf(Columns /*tag*/) { return {"sorted", "reversed", "shuffled"}; }

/// Which entries a generated CSR matrix stores.
enum class Pattern : std::uint8_t {
  kRandom,
  kEmptyRows,
  kHugeRow,
  kStoredZeros,
  kDiagonal,
  kAntidiagonal,
  kDuplicates
};
inline Names namesOf(Pattern /*tag*/) {
  return {"random", "empty_rows", "huge_row", "stored_zeros", "diagonal", "antidiagonal", "duplicates"};
}

/// The part of a symmetric result that is computed. The rest must stay as it was.
enum class Fill : std::uint8_t { kUpper, kLower, kFull };
inline Names namesOf(Fill /*tag*/) { return {"upper", "lower", "full"}; }

inline bool isFilled(Fill fill, Index row, Index column) {
  return fill == Fill::kFull || (fill == Fill::kUpper ? row <= column : row >= column);
}

struct Axis {
  std::string_view name;  ///< for messages: "row"
  bool summed = false;
};

struct Sparsity {
  Pattern pattern = Pattern::kRandom;
  Columns columns = Columns::kSorted;
};

/// What a case says about one operand. An op lists its inputs first and its output last.
struct Operand {
  std::string_view name;
  std::vector<Axis> axes;
  Layout layout;            ///< in logical shape, that is, after any transposition; CSR uses the shape alone
  std::string source = {};  ///< a file or literal values; empty for generated ones
  bool transposed = false;  ///< whether storage and files hold the transpose
  double density = 1;       ///< the share of generated elements that are not zero
  std::optional<Sparsity> sparsity = {};  ///< set for CSR
  std::optional<Fill> fill = {};          ///< set for a symmetric output

  /// The shape before the transposition.
  [[nodiscard]] Indices storedShape() const { return transposed ? layout.transposed().shape : layout.shape; }
};

using Operands = std::vector<Operand>;

/// The axes of the two factors of a matrix product, and of its result.
inline const std::vector<Axis> kLeftAxes = {{"row"}, {"column", true}};
inline const std::vector<Axis> kRightAxes = {{"row", true}, {"column"}};
inline const std::vector<Axis> kResultAxes = {{"row"}, {"column"}};

}  // namespace gpuconform
