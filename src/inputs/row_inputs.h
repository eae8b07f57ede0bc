#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"
#include "src/inputs/draw.h"
#include "src/inputs/sites.h"
#include "src/support/hash.h"

namespace gpuconform {

/// The storage of every operand, as Oracle::makeInputs() describes it.
std::vector<Array> makeRowInputs(const Case& anyCase, std::uint64_t seed);

/// All that one value is made from.
struct RowDraw : Site {
  std::uint64_t lineBits;
  std::uint64_t bits;

  /// Uniform in [-1, 1], and in (0, 1].
  [[nodiscard]] double anySign() const { return signedUniform(bits); }
  [[nodiscard]] double positive() const { return unitInterval(bits); }

  /// Each line has one chosen slot. Kernels lose the ends first, so every other line has it there.
  [[nodiscard]] Index chosenSlot() const {
    if (line % 2 == 1) return between(lineBits, 0, slots - 1);
    return line % 4 == 0 ? slots - 1 : 0;
  }
  [[nodiscard]] bool isChosen() const { return slot == chosenSlot(); }

  /// From 0 at the start of the line up to 1.
  [[nodiscard]] double progress() const { return static_cast<double>(slot + 1) / static_cast<double>(slots); }
};

/// An operand whose lines run along `axis`, with a value for each draw.
Array generateRows(const Operand& operand, int axis, std::uint64_t key,
                   const std::function<double(const RowDraw&)>& value);

/// One input without a source. docs/cases.md says what each family finds.
Array generate(const Reduce& op, const Operand& input, std::uint64_t key);
Array generate(const Scan& op, const Operand& input, std::uint64_t key);
Array generate(const Softmax& op, const Operand& input, std::uint64_t key);
Array generate(const NormOp& op, const Operand& input, std::uint64_t key);
Array generate(const Attention& op, const Operand& input, std::uint64_t key);
Array generate(const Unary& op, const Operand& input, std::uint64_t key);

}  // namespace gpuconform
