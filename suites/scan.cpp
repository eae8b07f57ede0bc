#include "suites/row_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace scan_cases {

Cases<Scan> basics() {
  return inEveryType(grid<Scan>("m=33 n=65").vary({"axis=1", "axis=0 ld_pad=3"}).vary({"", "data=integers"}));
}

// The carry crosses many blocks, and blocks of blocks.
Cases<Scan> longLines() {
  return inEveryType(grid<Scan>().vary({"m=1 n=300007", "m=70001 n=3 axis=0"}))
      .vary({"", "data=integers", "data=cancel", "data=ascending"});
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  switch (tier) {
    case Tier::kSmoke:
      return basics();
    case Tier::kDefault:
      return onEveryFamily(lineKinds<Scan>()) + lineEdges<Scan>().with("data=integers") + longLines() +
             grid<Scan>().vary({"m=5 n=0", "m=0 n=5"}) + matrixWalk<Scan>("data=integers", tier);
    case Tier::kFull:
      return randomMatrices<Scan>(seed).spread({"axis=0", "axis=1"}) + matrixWalk<Scan>("data=integers", tier);
    default:
      return matricesPast32Bits<Scan>("data=integers") +
             grid<Scan>("m=32772 n=32772 axis=0 data=integers").only(Precision::kFloat);
  }
}

const bool kRegistered = registerCases(casesOf, scanSpace);

}  // namespace scan_cases

}  // namespace gpuconform
