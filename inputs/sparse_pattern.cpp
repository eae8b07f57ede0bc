#include "gpuconform/inputs/sparse_pattern.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "gpuconform/inputs/draw.h"
#include "gpuconform/ops/hash.h"

namespace gpuconform {
namespace {

// Draws the number of empty columns before the next entry, so that the cost follows the entries, not the size.
// It inverts the geometric distribution by bisection over (1 - density)^(2^j), which needs no logarithm.
class Gaps {
 public:
  explicit Gaps(double density) {
    double chance = 1 - density;
    while (chance > 0x1p-53 && chanceOfEmptyRun_.size() < 32) {
      chanceOfEmptyRun_.push_back(chance);
      chance *= chance;
    }
  }

  Index operator()(std::uint64_t bits) const {
    const double drawn = unitInterval(bits);
    Index gap = 0;
    double chance = 1;
    for (Index j = std::ssize(chanceOfEmptyRun_) - 1; j >= 0; --j) {
      if (chance * chanceOfEmptyRun_[j] >= drawn) {
        chance *= chanceOfEmptyRun_[j];
        gap += Index{1} << j;
      }
    }
    return gap;
  }

 private:
  std::vector<double> chanceOfEmptyRun_;
};

void appendRow(CsrPattern& matrix, Index row, Pattern pattern, const Gaps& gaps, std::uint64_t key) {
  const auto add = [&](Index column) { matrix.indices.push_back(static_cast<CsrIndex>(column)); };
  if (pattern == Pattern::kDiagonal || pattern == Pattern::kAntidiagonal) {
    // Wraps around, so that a tall matrix has no empty rows.
    if (matrix.columns == 0) return;
    const Index column = row % matrix.columns;
    add(pattern == Pattern::kDiagonal ? column : matrix.columns - 1 - column);
    return;
  }
  if (pattern == Pattern::kEmptyRows && (row % 3 != 1 || (row > 1 && row == matrix.rows - 1))) return;
  const bool isFull = pattern == Pattern::kHugeRow && row == matrix.rows / 2;
  for (Index column = 0, draw = 0;; ++column, ++draw) {
    if (!isFull) column += gaps(hashOf(key, draw));
    if (column >= matrix.columns) return;
    add(column);
    if (pattern == Pattern::kDuplicates && draw % 3 == 0) add(column);
  }
}

}  // namespace

CsrPattern generatePattern(const Operand& operand, std::uint64_t key) {
  CsrPattern matrix;
  matrix.rows = operand.layout.shape[0];
  matrix.columns = operand.layout.shape[1];
  const Gaps gaps(operand.density);
  for (Index row = 0; row < matrix.rows; ++row) {
    appendRow(matrix, row, operand.sparsity->pattern, gaps, hashOf(key, row));
    matrix.indptr.push_back(static_cast<CsrIndex>(matrix.indices.size()));
  }
  return matrix;
}

double expectedEntries(const Operand& operand) {
  const auto rows = static_cast<double>(operand.layout.shape[0]);
  const auto columns = static_cast<double>(operand.layout.shape[1]);
  const double random = rows * columns * operand.density;
  switch (operand.sparsity->pattern) {
    case Pattern::kDiagonal:
    case Pattern::kAntidiagonal:
      return rows;
    case Pattern::kHugeRow:
      return random + columns;
    case Pattern::kDuplicates:
      return 2 * random;
    default:
      return random;
  }
}

Array reorderColumns(const Array& matrix, Columns order, std::uint64_t key) {
  if (order == Columns::kSorted) return matrix;
  const CsrPattern& sorted = *matrix.pattern();
  Regrouped reordered{sorted, std::vector<CsrIndex>(sorted.indices.size())};
  std::iota(reordered.origin.begin(), reordered.origin.end(), 0);
  for (Index row = 0; row < sorted.rows; ++row) {
    const std::span entries(reordered.origin.begin() + sorted.indptr[row],
                            reordered.origin.begin() + sorted.indptr[row + 1]);
    std::reverse(entries.begin(), entries.end());
    for (Index i = std::ssize(entries) - 1; order == Columns::kShuffled && i > 0; --i) {
      std::swap(entries[i], entries[between(hashOf(hashOf(key, row), i), 0, i)]);
    }
  }
  std::ranges::transform(reordered.origin, reordered.pattern.indices.begin(),
                         [&](CsrIndex entry) { return sorted.indices[entry]; });
  return gatherEntries(matrix, std::move(reordered));
}

}  // namespace gpuconform
