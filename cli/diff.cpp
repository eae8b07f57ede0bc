#include "gpuconform/cli/commands.h"

namespace gpuconform {

int diffCommand(const DiffOptions& /*options*/) { throw CannotTest("this command is not written yet"); }

}  // namespace gpuconform
