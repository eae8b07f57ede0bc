#include "gpuconform/cli/commands.h"

namespace gpuconform {

int doctorCommand(const DoctorOptions& /*options*/) { throw CannotTest("this command is not written yet"); }

}  // namespace gpuconform
