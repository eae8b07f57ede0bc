#pragma once

#include "fixtures/case_sets.h"
#include "src/inputs/special_values.h"

// Modulus and integer divide have the same cases.

namespace gpuconform {

template <class Op>
Cases<Op> underEveryRule(std::string_view settings = "") {
  return grid<Op>(settings).vary(&Op::rule, {Rule::kFloor, Rule::kTrunc, Rule::kNaive});
}

template <class Op>
Cases<Op> everyPairOfSpecialValues() {
  return underEveryRule<Op>("data=special").vary(&Op::count, {kSpecialValues * kSpecialValues});
}

// Code for a scalar is often separate, and tempted to multiply by a reciprocal.
template <class Op>
Cases<Op> scalars() {
  const auto special = underEveryRule<Op>("data=special").vary(&Op::count, {kSpecialValues});
  const std::vector<std::string> values = {"0", "-0", "1", "-1", "inf", "-inf", "nan"};
  const std::vector<std::string> inexactReciprocals = {"0.1", "-3", "13", "49"};
  const std::vector<std::string> invitingShortcuts = {"2", "13"};  // a product with 0.5, and integer arithmetic
  return special.with("scalar=left").vary(&Op::x, values) + special.with("scalar=right").vary(&Op::y, values) +
         special.with("scalar=right").vary(&Op::y, invitingShortcuts) +
         underEveryRule<Op>("count=2000 scalar=right data=near_multiple").vary(&Op::y, inexactReciprocals);
}

template <class Op>
Cases<Op> divisionCases(Tier tier, std::uint64_t seed) {
  const Settings sides = {"scalar=none", "scalar=left", "scalar=right"};
  const auto tiny = grid<Op>("data=near_multiple");
  switch (tier) {
    case Tier::kSmoke:
      return inEveryType(underEveryRule<Op>("count=1000 data=near_multiple") + everyPairOfSpecialValues<Op>());
    case Tier::kDefault:
      return inEveryType(underEveryRule<Op>("count=4099")
                             .vary(sides)
                             .vary({"data=signed", "data=integers", "data=near_multiple"}) +
                         underEveryRule<Op>("count=4099 data=wide") + scalars<Op>()) +
             underEveryRule<Op>().vary(&Op::count, {0, 2, 3, 31, 32, 33, 255, 256, 257}).spread({"", "offset=1"}) +
             underEveryRule<Op>("count=131").vary(sides).vary(kFences) + boundaryWalk(tiny, {&Op::count}, tier);
    case Tier::kFull:
      return randomShapes(underEveryRule<Op>(), {&Op::count}, 1'000'000, 10, seed).spread(sides) +
             boundaryWalk(tiny, {&Op::count}, tier);
    default:
      return grid<Op>("rule=naive scalar=right data=integers")
          .only(Precision::kFloat)
          .vary({"count=2147483651", "count=4294967299", "count=1073741827 rule=floor scalar=none"});
  }
}

}  // namespace gpuconform
