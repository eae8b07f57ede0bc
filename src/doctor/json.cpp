#include "src/doctor/json.h"

#include "src/doctor/facts_json.h"

namespace gpuconform::doctor {

std::string reportAsJson(const Examination& machine, const Assessment& assessment) {
  Json report = {{"version", 1},
                 {"health", toJson(assessment.health)},
                 {"passed_checks", assessment.passedChecks},
                 {"findings", toJson(assessment.findings)}};
  report.update(toJson(machine));
  return toText(report, 2);
}

std::string ctestResourcesOf(const Examination& machine) {
  Json local;
  for (const DeviceExamination& device : machine.devices) {
    local["gpus"].push_back({{"id", std::to_string(device.number)}, {"slots", 1}});
  }
  return toText({{"version", toJson(Version{1, 0})}, {"local", Json::array({local})}}, 2);
}

}  // namespace gpuconform::doctor
