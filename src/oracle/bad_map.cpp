#include <algorithm>
#include <array>
#include <numeric>

#include "src/oracle/judge.h"
#include "src/support/parallel.h"
#include "src/tensor/cursor.h"

namespace gpuconform {
namespace {

constexpr Index kMostCells = 24;

// Which of `cells` equal parts of `size` an index falls in. It divides only when the part changes.
class Bands {
 public:
  Bands(Index size, Index cells) : size_(size), cells_(cells) {}

  Index operator()(Index index) {
    if (size_ == cells_) return index;
    if (index < begin_ || index >= end_) {
      band_ = index * cells_ / size_;
      begin_ = partsOf(band_ * size_, cells_);
      end_ = partsOf((band_ + 1) * size_, cells_);
    }
    return band_;
  }

 private:
  Index size_;
  Index cells_;
  Index band_ = 0;
  Index begin_ = 0;
  Index end_ = 0;
};

struct Tally {
  std::array<Index, kMostCells * kMostCells> all{};
  std::array<Index, kMostCells * kMostCells> bad{};
};

}  // namespace

std::optional<BadMap> mapOf(const Judgement& judgement) {
  if (judgement.isBad.empty()) return std::nullopt;
  const Array& values = judgement.values;
  const Indices shape = values.shape();
  const Layout rows = Layout::rowMajor({shape.begin(), shape.end() - 1});
  BadMap map{rows.count(), shape.back(), {}};
  const Index height = std::min(map.rows, kMostCells);
  const Index width = std::min(map.columns, kMostCells);
  const auto tallyBlock = [&](Index begin, Index end) {
    Tally tally;
    Bands rowBands(map.rows, height);
    Bands columnBands(map.columns, width);
    for (Cursor cursor(values, begin); cursor.position() < end; cursor.advance()) {
      const Indices& at = cursor.coordinates();
      const Index row = std::inner_product(rows.strides.begin(), rows.strides.end(), at.begin(), Index{0});
      const Index cell = rowBands(row) * width + columnBands(at.back());
      ++tally.all[cell];
      tally.bad[cell] += judgement.isBad[cursor.position()] ? 1 : 0;
    }
    return tally;
  };
  const std::vector<Tally> tallies = mapBlocks(values.size(), tallyBlock, std::max(kBlockSize, values.size() / 256));
  map.cells.assign(height, std::string(width, '0'));
  for (Index cell = 0; cell < height * width; ++cell) {
    Index all = 0;
    Index bad = 0;
    for (const Tally& tally : tallies) {
      all += tally.all[cell];
      bad += tally.bad[cell];
    }
    if (bad > 0) map.cells[cell / width][cell % width] = static_cast<char>('1' + 8 * bad / all);
  }
  return map;
}

}  // namespace gpuconform
