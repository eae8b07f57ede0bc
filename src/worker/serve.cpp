#include "gpuconform/worker/serve.h"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "src/support/text.h"
#include "src/worker/protocol.h"
#include "src/worker/server.h"

namespace gpuconform {
namespace {

std::vector<int> descriptorsIn(std::string_view list) {
  std::vector<int> descriptors;
  for (const std::string_view number : split(list, ',')) descriptors.push_back(std::stoi(std::string(number)));
  return descriptors;
}

}  // namespace

int serve(const Subjects& subjects, const std::unique_ptr<Device>& device) {
  const char* socket = std::getenv(protocol::kSocketVariable);
  const char* memory = std::getenv(protocol::kMemoryVariable);
  if (socket == nullptr || memory == nullptr) {
    fmt::print(stderr, "This is a worker of gpuconform. Run it as: gpuconform --worker {}\n", program_invocation_name);
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);          // a hung subject must not outlive a killed client
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // so that the last words before a crash arrive

  const std::vector<int> sockets = descriptorsIn(socket);
  const std::vector<int> memories = descriptorsIn(memory);
  if (sockets.size() == 1) {
    serveLane(subjects, *device, sockets.front(), memories.front());
    return 0;
  }
  std::vector<std::jthread> lanes;
  lanes.reserve(sockets.size());
  for (std::size_t lane = 0; lane < sockets.size(); ++lane)
    lanes.emplace_back([&, lane] { serveLane(subjects, *device->lane(), sockets[lane], memories.at(lane)); });
  return 0;
}

}  // namespace gpuconform
