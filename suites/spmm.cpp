#include "suites/spaces/spaces.h"
#include "suites/sparse_cases.h"

namespace gpuconform {
namespace spmm_cases {

const Settings kLayouts = {"layout=col", "layout=row"};

Cases<Spmm> basics() {
  return inEveryOrder(grid<Spmm>("m=100 k=70 n=9")).spread(kLayouts).spread({"", "data=spike_a", "alpha=0.7 beta=1.3"});
}

// Kernels take the dense columns in groups. Column 0 holds the same values at every width.
Cases<Spmm> widths() {
  const auto matrix = grid<Spmm>("m=40 k=30 density=0.3 pattern=empty_rows").vary(kLayouts);
  return matrix.vary(&Spmm::n, {1, 2, 3, 4, 5, 6, 32, 33, 129}).vary({"", "data=spike_b"});
}

Cases<Spmm> storage() {
  const auto matrices =
      grid<Spmm>("m=33 k=20 density=0.4").vary(&Spmm::n, {7, 16}).vary(kLayouts).vary({"trans=n", "trans=t"});
  return matrices.vary({"ld_pad=1", "offset=1", "ld_pad=4 offset=4 beta=1"}).spread({"", "data=integers"});
}

Cases<Spmm> scalings() {
  return grid<Spmm>("m=50 k=40 n=9 density=0.3")
             .vary({"", "pattern=empty_rows", "trans=t"})
             .vary(kScalings)
             .spread(kLayouts) +
         emptySparse(grid<Spmm>("n=3").vary(&Spmm::beta, {0, 1, 1.3})) + grid<Spmm>("m=5 k=4 n=0 density=1");
}

Cases<Spmm> walk(Tier tier) {
  const auto tiny = grid<Spmm>("m=2 k=2 n=2 density=1 data=integers");
  return boundaryWalk(tiny.vary(kLayouts), {&Spmm::n}, tier) +
         boundaryWalk(tiny, {&Spmm::m, &Spmm::k}, tier).spread(kLayouts);
}

// Pruned recurrent layers, from DeepBench.
Cases<Spmm> workloads() {
  return grid<Spmm>()
      .vary({"m=7680 n=1500 k=2560 density=0.05", "m=10752 n=4 k=3584 density=0.1"})
      .vary(kLayouts)
      .spread({"", "data=spike_a"});
}

Cases<Spmm> past32Bits() {
  return grid<Spmm>("density=1 data=integers")
      .only(Precision::kFloat)
      .vary({"m=32772 k=2 n=65540 layout=row", "m=2 k=2 n=2 ld_pad=536870914", "m=2 k=32772 n=32772",
             "m=2 k=65540 n=65540 layout=row", "m=65540 k=2 n=65540", "m=32772 k=32772 n=2"});
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  const auto narrow = grid<Spmm>("n=5");
  switch (tier) {
    case Tier::kSmoke:
      return basics() + inNarrowTypes(basics());
    case Tier::kDefault:
      return (sparseShapes(narrow) + sparsePatterns(narrow) + sparseFamilies(narrow)).spread(kLayouts) +
             sparseFences(narrow.vary(kLayouts)) + widths() + storage() + scalings() + walk(tier) +
             sparseInNarrowTypes(narrow).spread(kLayouts) + inNarrowTypes(walk(tier));
    case Tier::kFull: {
      const auto shapes = randomShapes(grid<Spmm>("density=0.5"), {&Spmm::m, &Spmm::k, &Spmm::n}, 1000, 40, seed);
      return workloads() + onRandomAndExactData(inSomeOrder(shapes).spread(kLayouts)) + walk(tier);
    }
    default:
      return past32Bits();
  }
}

const bool kRegistered = registerCases(casesOf, spmmSpace);

}  // namespace spmm_cases

}  // namespace gpuconform
