#include "suites/row_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace reduce_cases {

const Settings kFunctions = {"fn=sum", "fn=mean", "fn=max", "fn=min", "fn=argmax"};

Cases<Reduce> basics() {
  const auto matrix = grid<Reduce>("m=33 n=65");
  return inEveryType(matrix.vary({"axis=1", "axis=0 ld_pad=3"}).vary(kFunctions).vary({"", "data=peak"}) +
                     matrix.with("fn=max").vary({"data=negative", "data=nonfinite"}));
}

// Kernels give such a line to many blocks, and combine their results.
Cases<Reduce> longLines() {
  const auto lines = inEveryType(grid<Reduce>().vary({"m=1 n=100003", "m=100003 n=3 axis=0"}));
  return lines.vary({"data=positive fn=mean", "data=ones", "data=cancel", "data=peak fn=max", "data=peak fn=argmax",
                     "data=nonfinite fn=min", "data=nonfinite fn=max", "data=negative fn=max",
                     "data=negative fn=argmax"});
}

Cases<Reduce> emptySizes() { return grid<Reduce>().vary({"m=5 n=0", "m=0 n=5", "m=0 n=5 axis=0"}); }

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  switch (tier) {
    case Tier::kSmoke:
      return basics();
    case Tier::kDefault:
      return onEveryFamily(lineKinds<Reduce>().vary(kFunctions)) +
             lineEdges<Reduce>().vary({"data=integers", "data=peak fn=max"}) + longLines() + emptySizes() +
             matrixWalk<Reduce>("data=integers", tier) + matrixWalk<Reduce>("data=peak fn=argmax axis=0", tier);
    case Tier::kFull:
      return randomMatrices<Reduce>(seed).spread(kFunctions).spread({"axis=0", "axis=1"}) +
             matrixWalk<Reduce>("data=integers", tier);
    default:
      return matricesPast32Bits<Reduce>("data=integers") + matricesPast32Bits<Reduce>("data=peak fn=argmax axis=0") +
             grid<Reduce>("m=1 n=1073741827 data=peak fn=max").only(Precision::kFloat);
  }
}

const bool kRegistered = registerCases(casesOf, reduceSpace);

}  // namespace reduce_cases

}  // namespace gpuconform
