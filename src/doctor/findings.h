#pragma once

#include <array>

#include "src/doctor/examination.h"

namespace gpuconform::doctor {

/// An obstacle keeps a check from running; a fault is what a check found.
enum class Severity : std::uint8_t { kWarning, kObstacle, kFault };
inline Names namesOf(Severity /*tag*/) { return {"warning", "obstacle", "fault"}; }
inline constexpr std::array kGravestFirst = {Severity::kFault, Severity::kObstacle, Severity::kWarning};

struct Finding {
  std::string id;
  Severity severity = Severity::kWarning;
  std::string text;
  std::string fix;
  std::optional<int> device = {};

  static void eachField(auto& self, auto visit) {
    visit("id", self.id);
    visit("severity", self.severity);
    visit("device", self.device);
    visit("text", self.text);
    visit("fix", self.fix);
  }
};

enum class Health : std::uint8_t { kHealthy, kFaulty, kUntested };
inline Names namesOf(Health /*tag*/) { return {"healthy", "faulty", "untested"}; }

struct Assessment {
  Health health = Health::kUntested;
  int passedChecks = 0;
  std::vector<Finding> findings;  ///< the gravest first
};

Assessment assess(const Examination& machine);

}  // namespace gpuconform::doctor
