#include "suites/row_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace softmax_cases {

const Settings kForms = {"log=false", "log=true"};

Cases<Softmax> basics() {
  return inEveryType(
      grid<Softmax>("m=33 n=65").vary({"axis=1", "axis=0 ld_pad=3"}).vary(kForms).vary({"", "data=masked"}));
}

// The logits of language models.
Cases<Softmax> vocabularies(const Settings& sizes) {
  return inEveryType(
      grid<Softmax>("m=4").vary(sizes).vary({"", "data=ascending", "data=large", "data=peak log=true", "data=masked"}));
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  switch (tier) {
    case Tier::kSmoke:
      return basics();
    case Tier::kDefault:
      return onEveryFamily(lineKinds<Softmax>().vary(kForms)) +
             lineEdges<Softmax>().vary({"data=negative", "data=peak", "data=large"}) + vocabularies({"n=50257"}) +
             grid<Softmax>().vary({"m=5 n=0", "m=0 n=5"}) + matrixWalk<Softmax>("data=peak", tier);
    case Tier::kFull:
      return randomMatrices<Softmax>(seed).spread(kForms).spread({"axis=0", "axis=1"}) +
             vocabularies({"n=32000", "n=128256", "n=262144"}) + matrixWalk<Softmax>("data=peak", tier);
    default:
      return matricesPast32Bits<Softmax>("data=peak") +
             grid<Softmax>("m=32772 n=32772 axis=0 log=true").only(Precision::kFloat);
  }
}

const bool kRegistered = registerCases(casesOf, softmaxSpace);

}  // namespace softmax_cases

}  // namespace gpuconform
