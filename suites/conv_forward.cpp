#include "suites/convolution_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace conv_forward_cases {

Cases<ConvForward> epilogues() {
  const Settings all = {"bias_axis=k", "activation=relu", "bias_axis=k activation=relu", "bias_axis=k activation=gelu"};
  const auto fused = convolution_cases::kernelKinds<ConvForward>().vary(all);
  const auto longSums = grid<ConvForward>("n=1 c=2048 h=4 w=4 k=8 r=3 s=3 layout=nhwc").vary(all);
  return inEveryType(fused.vary({"", "data=integers", "alpha=0.7 beta=1.3"}) + fused.vary(kWithoutProducts) +
                     longSums) +
         inNarrowTypes(fused.with("out=float"));
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  const auto shared = convolution_cases::casesOf<ConvForward>(tier, seed);
  if (tier == Tier::kSmoke)
    return shared + inEveryType(convolution_cases::basics<ConvForward>()).with("bias_axis=k activation=relu");
  return tier == Tier::kDefault ? shared + epilogues() : shared;
}

const bool kRegistered = registerCases(casesOf, convForwardSpace);

}  // namespace conv_forward_cases

}  // namespace gpuconform
