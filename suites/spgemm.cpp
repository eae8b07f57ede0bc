#include "suites/spaces/spaces.h"
#include "suites/sparse_cases.h"

namespace gpuconform {
namespace spgemm_cases {

Cases<Spgemm> basics() {
  const auto shape = grid<Spgemm>("m=60 k=50 n=70");
  return shape.vary({"a_columns=sorted", "a_columns=shuffled"})
      .vary(&Spgemm::bColumns, kColumnOrders)
      .spread({"", "data=spike_a"});
}

Cases<Spgemm> selfProducts() {
  const auto shapes =
      grid<Spgemm>("trans=t self=true").vary({"m=40 n=40 k=300 density=0.1", "m=130 n=130 k=20 density=0.3"});
  return shapes.vary({"", "data=positive", "data=cross", "data=spike_a", "pattern=empty_rows"})
      .spread(&Spgemm::bColumns, kColumnOrders);
}

// Libraries bin the rows of the result by their length.
Cases<Spgemm> widths() {
  return onRandomAndExactData(grid<Spgemm>("m=20 k=12 density=0.6").vary(&Spgemm::n, {1, 32, 33, 600, 9000}));
}

Cases<Spgemm> scalings() {
  return grid<Spgemm>("m=50 k=40 n=30 density=0.3")
      .vary({"alpha=0.7", "alpha=-1 data=spike_a", "alpha=0.7 data=powers"});
}

Cases<Spgemm> walk(Tier tier) {
  return boundaryWalk(grid<Spgemm>("m=1 k=1 n=1 density=1 data=integers"), {&Spgemm::m, &Spgemm::k, &Spgemm::n}, tier);
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  const auto narrow = grid<Spgemm>("n=37");
  switch (tier) {
    case Tier::kSmoke:
      return basics() + inNarrowTypes(basics());
    case Tier::kDefault:
      return (sparseShapes(narrow) + sparsePatterns(narrow) + sparseFamilies(narrow) + sparseFences(narrow) + widths())
                 .spread(&Spgemm::bColumns, kColumnOrders) +
             selfProducts() + scalings() + emptySparse(narrow) + walk(tier) + sparseInNarrowTypes(narrow);
    case Tier::kFull: {
      const auto shapes =
          randomShapes(grid<Spgemm>("density=0.5"), {&Spgemm::m, &Spgemm::k, &Spgemm::n}, 400, 40, seed);
      return onRandomAndExactData(inSomeOrder(shapes).spread(&Spgemm::bColumns, kColumnOrders)) + walk(tier);
    }
    default:
      // More than 2^31 products, at which libraries have given up in silence. CSR indices have 32 bits, so operands
      // pass the limits in bytes only.
      return grid<Spgemm>("m=5000 k=50000 n=5000 trans=t self=true density=0.05 data=ones").only(Precision::kFloat) +
             grid<Spgemm>("density=1 data=int8")
                 .only(Precision::kDouble)
                 .vary({"m=23171 k=23171 n=1", "m=23171 k=1 n=23171"});
  }
}

const bool kRegistered = registerCases(casesOf, spgemmSpace);

}  // namespace spgemm_cases

}  // namespace gpuconform
