#pragma once

#include "fixtures/case_sets.h"

// What the suites of the row ops share.

namespace gpuconform {

/// Each case on each family that it takes.
template <class Op>
Cases<Op> onEveryFamily(const Cases<Op>& cases) {
  std::vector<Family> all;
  for (const std::string_view name : namesOf(Family{})) all.push_back(parseName<Family>(name, "family"));
  return cases.vary(&Op::data, all).where([](const Op& op) { return isValid(op); });
}

/// Lines that fit a warp, a block, and neither.
template <class Op>
Cases<Op> lineKinds() {
  return inEveryType(grid<Op>().vary({"m=17 n=5", "m=33 n=65", "m=16 n=1024", "m=9 n=5003"}));
}

/// Where remainder loops go wrong: at the edges of warps and blocks, and in lines that start with a whole vector's
/// alignment but end within one.
template <class Op>
Cases<Op> lineEdges() {
  const auto lines = grid<Op>("m=5");
  return inEveryType(lines.vary(&Op::n, {1, 2, 3, 31, 32, 33, 65, 127, 129, 257, 513, 1023, 1025, 2049, 4097}) +
                     lines.vary({"n=3 ld_pad=13", "n=13 ld_pad=3", "n=70 ld_pad=10"}));
}

template <class Op>
Cases<Op> matrixWalk(std::string_view settings, Tier tier) {
  const auto tiny = grid<Op>("m=2 n=2").with(settings);
  // The reference takes a hundred bytes for each element of a line, and a microsecond for each line.
  return boundaryWalk(tiny, {&Op::m, &Op::n}, tier, kLargestJWhereSlow);
}

template <class Op>
Cases<Op> randomMatrices(std::uint64_t seed) {
  const auto shapes = randomShapes(grid<Op>(), {&Op::m, &Op::n}, 3000, 30, seed);
  return inEveryType(shapes.spread({"", "ld_pad=1", "offset=1"}));
}

/// Past 2^31 bytes, 2^32 bytes and 2^32 elements: by the size of the matrix, and by its padding alone.
template <class Op>
Cases<Op> matricesPast32Bits(std::string_view settings) {
  const auto inFloat = grid<Op>(settings).only(Precision::kFloat);
  return inFloat.vary({"m=16388 n=32772", "m=32772 n=32772"}) +
         inFloat.vary(&Op::precision, {Precision::kHalf}).vary({"m=65540 n=65544", "m=3 n=64 ld_pad=2147483648"});
}

}  // namespace gpuconform
