#include "suites/row_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace unary_cases {

Cases<Unary> everyFunction(std::string_view settings) {
  std::vector<UnaryFunction> all;
  for (const std::string_view name : namesOf(UnaryFunction{})) all.push_back(parseName<UnaryFunction>(name, "fn"));
  return grid<Unary>(settings).vary(&Unary::fn, all);
}

Cases<Unary> onDrawnValues(std::string_view settings) {
  return onEveryFamily(everyFunction(settings)).where([](const Unary& op) { return op.data != Family::kAll; });
}

Cases<Unary> walk(Tier tier) { return boundaryWalk(grid<Unary>("fn=tanh"), {&Unary::count}, tier); }

Cases<Unary> past32Bits() {
  const auto inFloat = grid<Unary>("fn=sqrt data=positive").only(Precision::kFloat);
  return inFloat.vary({"count=536870915", "count=1073741827"}) +
         inFloat.vary(&Op::precision, {Precision::kHalf}).with("count=4294967299");
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  switch (tier) {
    case Tier::kSmoke:
      return inEveryType(everyFunction("count=1000") + everyFunction("count=32 data=special"));
    case Tier::kDefault:
      return onDrawnValues("count=4099") + inNarrowTypes(everyFunction("data=all")) + walk(tier);
    case Tier::kFull:
      return onDrawnValues("count=1000003") + randomShapes(everyFunction(""), {&Unary::count}, 1'000'000, 2, seed) +
             walk(tier);
    default:
      return everyFunction("data=all").only(Precision::kFloat) + past32Bits();
  }
}

const bool kRegistered = registerCases(casesOf, unarySpace);

}  // namespace unary_cases

}  // namespace gpuconform
