#include "suites/spaces/spaces.h"
#include "suites/sparse_cases.h"

namespace gpuconform {
namespace spmv_cases {

Cases<Spmv> basics() {
  return inEveryOrder(grid<Spmv>("m=300 k=200")).spread({"", "data=spike_a", "alpha=0.7 beta=1.3"});
}

// An empty row has nothing to add, but it must still be scaled.
Cases<Spmv> scalings() {
  const auto matrices = grid<Spmv>("m=130 k=70 density=0.3").vary({"", "pattern=empty_rows", "trans=t", "offset=1"});
  return matrices.vary(kScalings) + emptySparse(grid<Spmv>().vary(&Spmv::beta, {0, 1, 1.3}));
}

Cases<Spmv> walk(Tier tier) {
  return boundaryWalk(grid<Spmv>("m=2 k=2 density=1 data=integers"), {&Spmv::m, &Spmv::k}, tier)
      .spread({"trans=n", "trans=t"});
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  const auto any = grid<Spmv>();
  switch (tier) {
    case Tier::kSmoke:
      return basics() + inNarrowTypes(basics());
    case Tier::kDefault:
      return sparseShapes(any) + sparsePatterns(any) + sparseFamilies(any) + sparseFences(any) + scalings() +
             walk(tier) + sparseInNarrowTypes(any) + inNarrowTypes(walk(tier));
    case Tier::kFull:
      return inEveryOrder(any.with("m=100000 k=100000 density=0.0003")) + walk(tier) +
             onRandomAndExactData(
                 inSomeOrder(randomShapes(any.with("density=0.5"), {&Spmv::m, &Spmv::k}, 3000, 40, seed)));
    default:
      // CSR indices have 32 bits, so operands pass the limits in bytes only.
      return any.only(Precision::kFloat)
          .vary({"m=3 k=600000001 pattern=antidiagonal data=ones", "m=3 k=1073741827 pattern=antidiagonal data=int8",
                 "m=1073741827 k=3 pattern=diagonal data=int8", "m=32772 k=32772 density=1 data=int8"});
  }
}

const bool kRegistered = registerCases(casesOf, spmvSpace);

}  // namespace spmv_cases

}  // namespace gpuconform
