#pragma once

#include "fixtures/case_sets.h"

// What the three ops with a CSR left factor test alike. `base` sets the parameters that are an op's own.

namespace gpuconform {

template <class Op>
Cases<Op> inEveryOrder(const Cases<Op>& cases) {
  return cases.vary(&Op::trans, {Trans::kN, Trans::kT}).vary(&Op::columns, kColumnOrders);
}

template <class Op>
Cases<Op> inSomeOrder(const Cases<Op>& cases) {
  return cases.spread(&Op::trans, {Trans::kN, Trans::kT}).spread(&Op::columns, kColumnOrders);
}

// Row counts and row lengths on both sides of a warp and a block.
template <class Op>
Cases<Op> sparseShapes(const Cases<Op>& base) {
  const auto lengths =
      base.vary({"k=1 density=1", "k=7 density=1", "k=33 density=1", "k=100 density=0.3", "k=700 density=0.4"});
  return onRandomAndExactData(inSomeOrder(lengths.vary(&Op::m, {1, 3, 32, 33, 257}))) +
         onRandomAndExactData(inEveryOrder(base.with("m=300 k=300").vary(&Op::density, {0.1, 0.004})));
}

template <class Op>
Cases<Op> sparsePatterns(const Cases<Op>& base) {
  return inEveryOrder(base.with("m=130 k=130 density=0.1").vary(kPatterns))
             .spread({"", "data=integers", "data=spike_a"}) +
         onRandomAndExactData(inSomeOrder(base.with("m=20 k=10000 density=0.002 pattern=huge_row")));
}

template <class Op>
Cases<Op> sparseFamilies(const Cases<Op>& base) {
  return inSomeOrder(base.vary({"m=300 k=65 density=0.5", "m=18 k=1500 density=0.5"}).vary(kEveryFamily));
}

template <class Op>
Cases<Op> sparseFences(const Cases<Op>& base) {
  return inEveryOrder(base.vary({"m=33 k=65 density=0.3", "m=64 k=8 density=1"})).spread(kFences);
}

template <class Op>
Cases<Op> emptySparse(const Cases<Op>& base) {
  return base.vary({"m=5 k=0", "m=0 k=5", "m=5 k=4 density=0"}).vary(&Op::trans, {Trans::kN, Trans::kT});
}

template <class Op>
Cases<Op> sparseInNarrowTypes(const Cases<Op>& base) {
  return inSomeOrder(narrowArithmetic(base.vary({"m=300 k=65 density=0.5", "m=18 k=1500 density=0.5"}))) +
         inNarrowTypes(emptySparse(base));
}

}  // namespace gpuconform
