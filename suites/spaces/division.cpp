#include "fixtures/covering/factors.h"
#include "fixtures/grid.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace {

template <class Op>
Space divisionSpace(View view) {
  std::vector<Level<DivisionOp>> families;
  for (const Family family :
       {Family::kSigned, Family::kIntegers, Family::kNearMultiple, Family::kSpecial, Family::kWide}) {
    // On these, many results are NaN, infinite or 0, and stay so under a fault.
    const Hides hides = family == Family::kSpecial || family == Family::kWide ? Hides::kEverything : Hides::kNothing;
    families.push_back(levelOfValue<DivisionOp>(std::string(nameOf(family)), &DivisionOp::data, family, hides));
  }
  Factor scalar = enumFactor<Op, Scalar>("scalar", &Op::scalar);
  // The first special value is 0, on which every result is 0 or NaN.
  scalar.hides = [](const Case& anyCase) {
    const Op& op = std::get<Op>(anyCase);
    return op.scalar != Scalar::kNone && op.data == Family::kSpecial ? Hides::kEverything : Hides::kNothing;
  };
  Space space;
  space.bases = grid<Op>("count=1000 data=near_multiple").only(Precision::kFloat);
  space.factors = {sizeFactor<Op>("count", &Op::count, sizeClassesOf(view)),
                   enumFactor<Op, Rule>("rule", &Op::rule),
                   scalar,
                   shiftFactor<DivisionOp>("offset", &DivisionOp::offset),
                   fenceFactor(),
                   factorOf<DivisionOp>("data", families)};
  space.costOf = [](const Case& anyCase) {
    const auto count = static_cast<double>(std::get<Op>(anyCase).count);
    return Cost{3 * count, count};
  };
  return space;
}

}  // namespace

Space modulusSpace(View view, Precision /*type*/) { return divisionSpace<Modulus>(view); }
Space intDivideSpace(View view, Precision /*type*/) { return divisionSpace<IntDivide>(view); }

}  // namespace gpuconform
