#include "gpuconform/fixtures/conformance_test.h"
#include "gpuconform/suites/division_cases.h"

namespace gpuconform {
namespace {

const bool kRegistered = registerCases(
    [](Tier tier, std::uint64_t seed) -> std::vector<Case> { return divisionCases<Modulus>(tier, seed); });

}  // namespace

GPUCONFORM_TEST_OP(Modulus)

}  // namespace gpuconform
