#include "suites/convolution_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace conv_backward_filter_cases {

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  return convolution_cases::casesOf<ConvBackwardFilter>(tier, seed);
}

const bool kRegistered = registerCases(casesOf, convBackwardFilterSpace);

}  // namespace conv_backward_filter_cases

}  // namespace gpuconform
