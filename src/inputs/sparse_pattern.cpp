#include "src/inputs/sparse_pattern.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "src/inputs/draw.h"
#include "src/support/hash.h"
#include "src/support/parallel.h"
#include "src/support/storage.h"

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

  [[nodiscard]] bool areAllZero() const { return chanceOfEmptyRun_.empty(); }

  Index operator()(std::uint64_t bits) const {
    const double drawn = unitInterval(bits);
    Index gap = 0;
    double chance = 1;
    for (Index j = std::ssize(chanceOfEmptyRun_) - 1; j >= 0; --j) {
      // Without a branch, which would be mispredicted every other time.
      const std::array chances = {chance, chance * chanceOfEmptyRun_[j]};
      const auto isEmpty = static_cast<Index>(chances[1] >= drawn);
      chance = chances[isEmpty];
      gap += isEmpty << j;
    }
    return gap;
  }

 private:
  std::vector<double> chanceOfEmptyRun_;
};

void appendRow(const CsrPattern& matrix, Index row, Pattern pattern, const Gaps& gaps, std::uint64_t key,
               std::vector<CsrIndex>& indices) {
  const auto add = [&](Index column) { indices.push_back(static_cast<CsrIndex>(column)); };
  if (pattern == Pattern::kDiagonal || pattern == Pattern::kAntidiagonal) {
    // Wraps around, so that a tall matrix has no empty rows.
    if (matrix.columns == 0) return;
    const Index column = row % matrix.columns;
    add(pattern == Pattern::kDiagonal ? column : matrix.columns - 1 - column);
    return;
  }
  if (pattern == Pattern::kEmptyRows && (row % 3 != 1 || (row > 1 && row == matrix.rows - 1))) return;
  const bool isHuge = pattern == Pattern::kHugeRow && row == matrix.rows / 2;
  if (isHuge || (gaps.areAllZero() && pattern != Pattern::kDuplicates)) {
    indices.resize(indices.size() + matrix.columns);
    return std::iota(indices.end() - matrix.columns, indices.end(), 0);
  }
  for (Index column = 0, draw = 0;; ++column, ++draw) {
    column += gaps(hashOf(key, draw));
    if (column >= matrix.columns) return;
    add(column);
    if (pattern == Pattern::kDuplicates && draw % 3 == 0) add(column);
  }
}

Index rowsPerBlock(Index rows, double entries) {
  constexpr double kEntriesPerBlock = 4096;
  const auto all = static_cast<double>(rows);
  return static_cast<Index>(kEntriesPerBlock * all / (entries + all + 1)) + 1;
}

}  // namespace

CsrPattern generatePattern(const Operand& operand, std::uint64_t key) {
  CsrPattern matrix;
  matrix.rows = operand.layout.shape[0];
  matrix.columns = operand.layout.shape[1];
  const Gaps gaps(operand.density);
  matrix.indptr = zeros<CsrIndex>(matrix.rows + 1);
  const double entries = expectedEntries(operand);
  const Index blockSize = rowsPerBlock(matrix.rows, entries);
  // Each block counts its entries from zero, until it is known how many come before it.
  const auto drawRows = [&](Index begin, Index end) {
    std::vector<CsrIndex> indices;
    indices.reserve(static_cast<Index>(entries / static_cast<double>(matrix.rows) * static_cast<double>(end - begin)));
    preferHugePages(indices.data(), indices.capacity() * sizeof(CsrIndex));
    for (Index row = begin; row < end; ++row) {
      appendRow(matrix, row, operand.sparsity->pattern, gaps, hashOf(key, row), indices);
      matrix.indptr[row + 1] = static_cast<CsrIndex>(indices.size());
    }
    return indices;
  };
  auto blocks = mapBlocks(matrix.rows, drawRows, blockSize);
  if (blocks.size() == 1) {
    matrix.indices = std::move(blocks[0]);
    return matrix;
  }
  Indices firstEntries = {0};
  for (const auto& block : blocks) firstEntries.push_back(firstEntries.back() + std::ssize(block));
  matrix.indices = zeros<CsrIndex>(firstEntries.back());
  const auto placeRows = [&](Index begin, Index end) {
    const Index first = firstEntries[begin / blockSize];
    std::ranges::copy(blocks[begin / blockSize], matrix.indices.begin() + first);
    for (Index row = begin; row < end; ++row) matrix.indptr[row + 1] += static_cast<CsrIndex>(first);
  };
  forEachBlock(matrix.rows, placeRows, blockSize);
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
  Regrouped reordered{{sorted.rows, sorted.columns, sorted.indptr, zeros<CsrIndex>(sorted.entries())},
                      zeros<CsrIndex>(sorted.entries())};
  const auto reorderRows = [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      const CsrIndex first = sorted.indptr[row];
      const std::span entries(reordered.origin.begin() + first, reordered.origin.begin() + sorted.indptr[row + 1]);
      std::iota(entries.rbegin(), entries.rend(), first);
      for (Index i = std::ssize(entries) - 1; order == Columns::kShuffled && i > 0; --i) {
        std::swap(entries[i], entries[between(hashOf(hashOf(key, row), i), 0, i)]);
      }
      std::ranges::transform(entries, reordered.pattern.indices.begin() + first,
                             [&](CsrIndex entry) { return sorted.indices[entry]; });
    }
  };
  forEachBlock(sorted.rows, reorderRows, rowsPerBlock(sorted.rows, static_cast<double>(sorted.entries())));
  return gatherEntries(matrix, std::move(reordered));
}

}  // namespace gpuconform
