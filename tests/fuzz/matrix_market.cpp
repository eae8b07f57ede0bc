#include "src/inputs/matrix_market.h"

#include <algorithm>
#include <sstream>

#include "fuzzer.h"

void gpuconform::fuzz(const std::string& input) {
  std::istringstream file(input);
  const auto pattern = readMatrixMarket(file, kPrecisions[input.size() % 2]).array.pattern();
  if (!pattern) return;
  const auto isColumn = [&](CsrIndex column) { return column >= 0 && column < pattern->columns; };
  require(std::ssize(pattern->indptr) == pattern->rows + 1 && pattern->indptr.back() == pattern->entries() &&
              std::ranges::all_of(pattern->indices, isColumn),
          "the result is valid CSR");
}
