#include <algorithm>

#include "gpuconform/verdict/judge.h"

namespace gpuconform {

std::optional<BadMap> mapOf(const Judgement& judgement) {
  constexpr Index kMostCells = 24;
  if (judgement.isBad.empty()) return std::nullopt;
  const Array& values = judgement.values;
  const Layout flat = Layout::rowMajor(values.shape());
  BadMap map{flat.count() / flat.shape.back(), flat.shape.back(), {}};
  const Index height = std::min(map.rows, kMostCells);
  const Index width = std::min(map.columns, kMostCells);
  std::vector<Index> all(height * width);
  std::vector<Index> bad(height * width);
  for (Index position = 0; position < values.size(); ++position) {
    const Index at = flat.positionOf(values.coordinatesOf(position));
    const Index cell = at / map.columns * height / map.rows * width + at % map.columns * width / map.columns;
    ++all[cell];
    bad[cell] += judgement.isBad[position] ? 1 : 0;
  }
  map.cells.assign(height, std::string(width, '0'));
  for (Index cell = 0; cell < height * width; ++cell) {
    if (bad[cell] > 0) map.cells[cell / width][cell % width] = static_cast<char>('1' + 8 * bad[cell] / all[cell]);
  }
  return map;
}

}  // namespace gpuconform
