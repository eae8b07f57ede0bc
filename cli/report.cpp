#include "gpuconform/cli/commands.h"

namespace gpuconform {

std::string writePageOfRun(const std::string& /*folder*/) { return ""; }

int reportCommand(const ReportOptions& /*options*/) { throw CannotTest("this command is not written yet"); }

}  // namespace gpuconform
