#include "suites/division_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace int_divide_cases {

const bool kRegistered = registerCases(
    [](Tier tier, std::uint64_t seed) -> std::vector<Case> { return divisionCases<IntDivide>(tier, seed); },
    intDivideSpace);

}  // namespace int_divide_cases

}  // namespace gpuconform
