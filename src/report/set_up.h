#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/report/run_header.h"

namespace gpuconform {

/// One thing in which two runs were set up differently.
struct SetUpDifference {
  enum class Kind : std::uint8_t {
    kSeed,
    kSelection,  ///< which tests ran
    kTolerance,
    kClass,  ///< what a subject declares that loosens the rule; the verdicts tell it, not the headers
    kProgram,
    kPlatform,   ///< what is under test: the kind of device, the driver, a library, a variable that changes numerics
    kIncidental  ///< what differs between the machines of one fleet: paths, the CPU, which device of its kind
  };

  Kind kind;
  std::string what;
  std::string before;  ///< "none" if that run lacks it
  std::string after;
};

/// In the order of their kinds. The time of the start and the shard's index are left out.
std::vector<SetUpDifference> compareSetUps(const RunHeader& before, const RunHeader& after);

}  // namespace gpuconform
