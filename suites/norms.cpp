#include "suites/row_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace norm_cases {

// The widths of language models.
template <class Op>
Cases<Op> layers(const Indices& widths) {
  return inEveryType(grid<Op>("m=8").vary(&Op::n, widths).vary({"", "data=shifted", "data=small eps=1e-6"}));
}

template <class Op>
Cases<Op> otherEps() {
  return inEveryType(grid<Op>("m=33 n=64").vary(&Op::eps, {0, 1e-12, 1e-3, 1}).vary({"", "data=small"}));
}

template <class Op>
std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  switch (tier) {
    case Tier::kSmoke:
      return inEveryType(grid<Op>().vary({"m=33 n=64", "m=17 n=65 ld_pad=3"}).vary({"", "data=shifted", "data=small"}) +
                         grid<Op>("m=33 n=64 eps=0.001 data=small")) +
             inNarrowTypes(grid<Op>("m=33 n=64")).vary({"weight_type=float", "out=float"});
    case Tier::kDefault:
      return onEveryFamily(lineKinds<Op>()) + lineEdges<Op>().vary({"", "data=peak"}) + layers<Op>({768, 4096}) +
             otherEps<Op>() + grid<Op>().vary({"m=5 n=0", "m=0 n=5"}) + matrixWalk<Op>("data=peak", tier);
    case Tier::kFull:
      return randomMatrices<Op>(seed) + layers<Op>({1600, 5120, 8192, 12288, 16384}) +
             matrixWalk<Op>("data=peak", tier);
    default:
      return matricesPast32Bits<Op>("data=signed");
  }
}

const bool kRegistered =
    registerCases(casesOf<LayerNorm>, layerNormSpace) && registerCases(casesOf<RmsNorm>, rmsNormSpace);

}  // namespace norm_cases

}  // namespace gpuconform
