#include "suites/division_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace modulus_cases {

const bool kRegistered =
    registerCases([](Tier tier, std::uint64_t seed) -> std::vector<Case> { return divisionCases<Modulus>(tier, seed); },
                  modulusSpace);

}  // namespace modulus_cases

}  // namespace gpuconform
