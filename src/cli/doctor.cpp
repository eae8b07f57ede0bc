#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "gpuconform/ops/input_error.h"
#include "src/cli/commands.h"
#include "src/doctor/examine.h"
#include "src/doctor/json.h"
#include "src/doctor/remedies.h"
#include "src/doctor/text.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

void writeCtestResources(const doctor::ExaminationPlan& plan, const std::string& path) {
  const doctor::Examination machine = doctor::listDevices(plan);
  if (machine.problem) {
    const doctor::Finding finding = doctor::explainProblem(machine);
    throw CannotTest(fmt::format("found no GPU, and did not write {}: {}; {}", path, finding.text, finding.fix));
  }
  std::ofstream file(path);
  if (!(file << doctor::ctestResourcesOf(machine) << std::flush)) {
    throw InputError(fmt::format("--ctest-resources: {} cannot be written: {}", path, std::strerror(errno)));
  }
  fmt::print("{} lists {}.\n", path, counted(std::ssize(machine.devices), "GPU"));
}

}  // namespace

int doctorCommand(const DoctorOptions& options) {
  const doctor::ExaminationPlan plan{
      .examiner = std::filesystem::read_symlink("/proc/self/exe").replace_filename("gpuconform-cuda-examiner"),
      .device = options.device,
      .soak = Seconds(options.soakSeconds),
      .onFlip = [](int device, const doctor::Flip& flip) {
        printNotes({fmt::format("GPU {}: {}", device, doctor::textOf(flip))});
      }};
  if (!options.resourceFile.empty()) {
    writeCtestResources(plan, options.resourceFile);
    return kAllPassed;
  }
  const doctor::Examination machine = doctor::examine(plan);
  const doctor::Assessment assessment = doctor::assess(machine);
  fmt::print("{}", options.json ? reportAsJson(machine, assessment) : reportAsText(machine, assessment));
  if (assessment.health == doctor::Health::kFaulty) return kSomethingFailed;
  return assessment.health == doctor::Health::kHealthy ? kAllPassed : kNothingChecked;
}

}  // namespace gpuconform
