#include "src/doctor/examine.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "src/doctor/facts_json.h"
#include "src/doctor/findings.h"

namespace gpuconform::doctor {
namespace {

// Examines with an examiner that has results for some steps, and hangs in any other.
Examination examineWith(const Json& results) {
  const std::filesystem::path path = testing::TempDir() + "examiner-" + std::to_string(getpid());
  std::ofstream script(path);
  script << "#!/bin/bash\nwhile read -r request; do case $request in\n";
  for (const auto& [step, result] : results.items()) {
    script << "*'\"" << step << "\"'*) echo '" << Json{{"problem", nullptr}, {"result", result}} << "';;\n";
  }
  script << "*) sleep 1000;;\nesac; done <&$GPUCONFORM_SOCKET >&$GPUCONFORM_SOCKET\n";
  script.close();
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  Examination machine = examine({.examiner = path, .soak = Seconds(1), .patience = Seconds(1)});
  std::filesystem::remove(path);
  return machine;
}

TEST(Examine, ADriverThatHangsIsAnObstacle) {
  const Assessment assessment = assess(examineWith({{"toolkit", toJson(ToolkitFacts())}}));
  EXPECT_EQ(assessment.findings.at(0).id, "hang");
  EXPECT_EQ(assessment.health, Health::kUntested);
}

TEST(Examine, AGpuThatHangsIsAFaultAndTheNextIsStillExamined) {
  const Examination machine = examineWith({{"toolkit", toJson(ToolkitFacts())},
                                           {"driver", toJson(DriverFacts())},
                                           {"count", 2},
                                           {"attributes", toJson(DeviceAttributes())},
                                           {"sensors", toJson(Sensors())},
                                           {"free", 0},
                                           {"allocate", nullptr}});
  ASSERT_EQ(machine.devices.size(), 2);
  for (const DeviceExamination& device : machine.devices) {
    EXPECT_TRUE(device.hasHung());
    EXPECT_EQ(device.checks.back().name, "copy");
    EXPECT_FALSE(device.soak);
  }
  EXPECT_EQ(assess(machine).health, Health::kFaulty);
}

}  // namespace
}  // namespace gpuconform::doctor
