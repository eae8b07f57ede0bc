#include "src/doctor/examiner.h"

#include <fmt/format.h>

#include "src/doctor/facts_json.h"
#include "src/support/text.h"

namespace gpuconform::doctor {

Examiner::Examiner(const std::filesystem::path& program, Seconds patience) : patience_(patience) {
  if (!std::filesystem::exists(program)) {
    throw StepFailed(Trouble::kNoExaminer, "this build has no CUDA: " + program.string() + " is missing");
  }
  constexpr int kNoSharedMemory = -1;
  process_ = std::make_unique<Process>("exec " + shellWord(program.string()), kNoSharedMemory, false);
}

template <class Result>
Result Examiner::ask(const std::string& step, int device, int peer) {
  if (!process_) throw StepFailed(Trouble::kNotRun, "an earlier step ended the examiner");
  try {
    const std::string request = toText({{"step", step}, {"device", device}, {"peer", peer}});
    const Json answer = Json::parse(process_->exchange(request, patience_));
    if (const auto problem = fromJson<std::optional<Problem>>(answer.at("problem"))) {
      throw StepFailed(problem->kind, problem->detail);
    }
    return fromJson<Result>(answer.at("result"));
  } catch (const WorkerLost& lost) {
    if (lost.timedOut) abandon(Trouble::kHang, fmt::format("no answer within {:g} s", patience_.count()));
    const std::string words(trim(process_->lastWords()));
    abandon(Trouble::kCrash, lost.what() + (words.empty() ? "" : ", saying: " + words));
  }
}

void Examiner::abandon(Trouble trouble, const std::string& why) {
  process_.reset();
  throw StepFailed(trouble, why);
}

ToolkitFacts Examiner::toolkit() { return ask<ToolkitFacts>("toolkit"); }
DriverFacts Examiner::driver() { return ask<DriverFacts>("driver"); }
int Examiner::countDevices() { return ask<int>("count"); }
DeviceAttributes Examiner::attributes(int device) { return ask<DeviceAttributes>("attributes", device); }
Sensors Examiner::sensors(int device) { return ask<Sensors>("sensors", device); }
std::uint64_t Examiner::freeBytes(int device) { return ask<std::uint64_t>("free", device); }
void Examiner::check(const std::string& name, int device, int peer) { ask<Json>(name, device, peer); }
Speed Examiner::speed(int device) { return ask<Speed>("speed", device); }
Soak Examiner::soakRound(int device) { return ask<Soak>("soak", device); }

}  // namespace gpuconform::doctor
