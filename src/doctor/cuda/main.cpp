// Takes the steps of `gpuconform doctor` that touch CUDA, one for each line of JSON. ../examiner.h asks for them.

#include <array>
#include <cstdio>
#include <cstdlib>

#include "src/doctor/cuda/attributes.h"
#include "src/doctor/cuda/basic_checks.h"
#include "src/doctor/cuda/libraries.h"
#include "src/doctor/cuda/nvml.h"
#include "src/doctor/cuda/soak.h"
#include "src/doctor/cuda/speed.h"
#include "src/doctor/facts_json.h"
#include "src/worker/protocol.h"

namespace gpuconform::doctor {
namespace {

Json take(const std::string& step, int device, int peer, std::optional<Soaker>& soaker) {
  if (step == "toolkit") return toJson(describeToolkit());
  if (step == "driver") return toJson(describeDriver());
  if (step == "count") return countDevices();
  if (step == "attributes") return toJson(attributesOf(device));
  if (step == "sensors") return toJson(readSensors(pciAddressOf(device)));

  useDevice(device);
  if (step == "free") return freeBytes();
  if (step == "speed") return toJson(measureSpeed(pciAddressOf(device)));
  if (step == "soak") return toJson((soaker ? *soaker : soaker.emplace()).runRound());
  if (step == "allocate") return checkAllocation(), Json();
  if (step == "copy") return checkCopies(), Json();
  if (step == "launch") return checkLaunch(), Json();
  if (step == "peer_copy") return checkPeerCopy(device, peer), Json();
  throw StepFailed(Trouble::kNoExaminer, "the examiner is of another version, and has no step " + step);
}

void answerAll(int socket) {
  std::FILE* requests = fdopen(socket, "r");
  std::optional<Soaker> soaker;
  for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), requests) != nullptr;) {
    const Json request = Json::parse(line.data());
    Json answer;
    answer["problem"] = toJson(problemOf([&] {
      Json result = take(request.at("step"), request.at("device"), request.at("peer"), soaker);
      answer["result"] = std::move(result);
    }));
    dprintf(socket, "%s", toText(answer).c_str());
  }
}

}  // namespace
}  // namespace gpuconform::doctor

int main() try {
  const char* socket = std::getenv(gpuconform::protocol::kSocketVariable);
  if (socket == nullptr) throw std::runtime_error("This is a part of gpuconform. Run: gpuconform doctor");
  gpuconform::doctor::answerAll(std::stoi(socket));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
