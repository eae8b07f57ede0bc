#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuconform/ops/layout.h"
#include "gpuconform/ops/names.h"
#include "gpuconform/ops/precision.h"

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
  Index parts = 1;  ///< of equal length, if a sum runs along only one of them
};

struct Sparsity {
  Pattern pattern = Pattern::kRandom;
  Columns columns = Columns::kSorted;
};

/// Whether a subject reads an operand, writes it, or writes it after reading it.
enum class Role : std::uint8_t { kInput, kOutput, kBoth };
inline Names namesOf(Role /*tag*/) { return {"input", "output", "both"}; }

/// What a case says about one operand.
struct Operand {
  std::string_view name;
  std::vector<Axis> axes;
  Layout layout;            ///< in logical shape, that is, after any transposition; CSR uses the shape alone
  std::string source = {};  ///< a file or literal values; empty for generated ones
  bool transposed = false;  ///< whether storage and files hold the transpose
  double density = 1;       ///< the share of generated elements that are not zero
  std::optional<Sparsity> sparsity = {};  ///< set for CSR
  std::optional<Fill> fill = {};          ///< set for a symmetric output
  bool takesAnyShape = false;             ///< of a file or literal, whose elements then count row by row
  Precision precision = Precision::kFloat;
  Role role = Role::kInput;
  bool isLeftFactor = false;  ///< of a sum op, though it comes second
  bool isMask = false;        ///< a file of booleans then gives 0 for true, and minus infinity for false

  [[nodiscard]] bool isRead() const { return role != Role::kOutput; }
  [[nodiscard]] bool isWritten() const { return role != Role::kInput; }

  /// The shape before the transposition.
  [[nodiscard]] Indices storedShape() const { return transposed ? layout.transposed().shape : layout.shape; }
};

using Operands = std::vector<Operand>;

/// Which of them is the one that is written.
std::size_t outputIndexOf(const Operands& operands);
Operand outputOf(const Operands& operands);

/// The size of `operands` if none has that name.
std::size_t indexOfOperand(const Operands& operands, std::string_view name);

/// Which of them are the left and the right factor of a sum op: those with a summed axis, which may be only one.
std::array<std::size_t, 2> factorIndicesOf(const Operands& operands);

/// The axes of the two factors of a matrix product, and of its result.
inline const std::vector<Axis> kLeftAxes = {{"row"}, {"column", true}};
inline const std::vector<Axis> kRightAxes = {{"row", true}, {"column"}};
inline const std::vector<Axis> kResultAxes = {{"row"}, {"column"}};

}  // namespace gpuconform
