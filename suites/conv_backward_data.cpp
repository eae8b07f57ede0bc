#include "suites/convolution_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace conv_backward_data_cases {

// No window reaches the positions between the taps of a long stride, nor those after the last one.
Cases<ConvBackwardData> skippedPositions() {
  return inEveryType(
      grid<ConvBackwardData>("n=2 c=8 h=12 w=11 k=8")
          .vary({"r=1 s=1 stride=2", "r=2 s=2 stride=3", "r=3 s=3 stride=2", "r=2 s=2 stride=2 dilation=2"})
          .vary(convolution_cases::kLayouts)
          .vary({"", "beta=-1 data=integers"}));
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  const auto shared = convolution_cases::casesOf<ConvBackwardData>(tier, seed);
  return tier == Tier::kDefault ? shared + skippedPositions() : shared;
}

const bool kRegistered = registerCases(casesOf, convBackwardDataSpace);

}  // namespace conv_backward_data_cases

}  // namespace gpuconform
