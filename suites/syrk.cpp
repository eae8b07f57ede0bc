#include "fixtures/case_sets.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace syrk_cases {

const Settings kForms = {"trans=n fill=upper", "trans=n fill=lower", "trans=n fill=full",
                         "trans=t fill=upper", "trans=t fill=lower", "trans=t fill=full"};

Cases<Syrk> basics() { return grid<Syrk>("n=33 k=65").vary(kForms).spread({"", "data=spike_a", "alpha=0.7 beta=1.3"}); }

Cases<Syrk> tileEdges() {
  const auto shapes = grid<Syrk>().vary(&Syrk::n, {2, 3, 31, 32, 33, 65, 129}).vary(&Syrk::k, {1, 7, 32, 129});
  return onRandomAndExactData(shapes.vary(&Syrk::trans, {Trans::kN, Trans::kT})
                                  .spread(&Syrk::fill, {Fill::kUpper, Fill::kLower, Fill::kFull})) +
         grid<Syrk>().vary({"n=1 k=1", "n=1 k=431", "n=257 k=300", "n=520 k=40"}).spread(kForms);
}

Cases<Syrk> kernelKinds() { return grid<Syrk>().vary({"n=33 k=65", "n=64 k=128", "n=6 k=4100"}); }

Cases<Syrk> longSums() { return grid<Syrk>("n=17 k=20000 trans=t").vary({"", "data=positive", "data=cross"}); }

Cases<Syrk> storage() {
  const auto forms = grid<Syrk>("n=33 k=20").vary(kForms);
  return forms.vary({"ld_pad=1", "offset=1", "ld_pad=3 offset=3 beta=1"}).spread({"", "data=integers"}) +
         forms.vary(kFences) + forms.vary(&Syrk::density, {0.3, 0.9});
}

Cases<Syrk> emptySizes() {
  return grid<Syrk>().vary({"n=5 k=0", "n=5 k=0 beta=1", "n=5 k=0 beta=1.3", "n=0 k=3"}).spread(kForms);
}

// The result is n x n, so only the huge tier can take n to the first limit.
Cases<Syrk> walk(Tier tier) {
  return boundaryWalk(grid<Syrk>("n=2 k=2 data=cross bits=11"), {&Syrk::k}, tier).spread(kForms);
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  switch (tier) {
    case Tier::kSmoke:
      return basics() + inNarrowTypes(basics());
    case Tier::kDefault:
      return tileEdges() + (kernelKinds().vary(kEveryFamily) + kernelKinds().vary(kScalings)).spread(kForms) +
             longSums() + storage() + emptySizes() + walk(tier) + narrowArithmetic(kernelKinds()).spread(kForms) +
             inNarrowTypes(emptySizes());
    case Tier::kFull:
      return grid<Syrk>().vary({"n=2048 k=2048", "n=768 k=30522"}).spread(kForms) + walk(tier) +
             netlibGrid({&Syrk::n, &Syrk::k}).vary(kForms) +
             randomShapes(grid<Syrk>(), {&Syrk::n, &Syrk::k}, 1000, 40, seed).spread(kForms).spread({"", "data=cross"});
    default:
      return grid<Syrk>("data=int8")
          .only(Precision::kFloat)
          .vary({"n=65535 k=2 fill=upper", "n=65536 k=2 trans=t fill=upper", "n=65537 k=2 fill=lower",
                 "n=2 k=2 ld_pad=536870914", "n=32772 k=2 fill=lower", "n=2 k=32772 ld_pad=32770",
                 "n=2 k=65540 ld_pad=65538"});
  }
}

const bool kRegistered = registerCases(casesOf, syrkSpace);

}  // namespace syrk_cases

}  // namespace gpuconform
