#include "src/engine/workers.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>

#include "gpuconform/ops/input_error.h"
#include "src/inputs/fitting.h"
#include "src/support/text.h"

namespace gpuconform {

bool Subject::takes(const Case& anyCase) const {
  return takesOpAndType(anyCase) && featuresOf(anyCase).without(info.traits.features).empty() &&
         std::ranges::count(info.families, partOf<Op>(anyCase)->data) > 0;
}

bool Subject::answersTo(const std::string& glob) const { return glob == info.name || matchesGlob(glob, info.name); }

Workers::Workers(const std::vector<std::string>& commands, const std::vector<std::string>& globs,
                 const WorkerOptions& options) {
  if (commands.empty()) startBuiltIn(options);
  for (const std::string& command : commands) start(command, options);

  std::set<std::tuple<std::string, std::string, Precision>> seen;
  for (auto& [memory, client] : clients_) {
    for (const SubjectInfo& info : client.subjects()) {
      Subject& subject = offered_.emplace_back(Subject{info, &client});
      subject.info.traits = withPlace(fmt::format("the subject {} for {}", quote(info.name), info.op),
                                      [&] { return withCheckedNeeds(info.traits, info.op, info.precision); });
      const auto matches = [&](const std::string& glob) { return subject.answersTo(glob); };
      if (!globs.empty() && std::ranges::none_of(globs, matches)) continue;
      if (!seen.emplace(info.name, info.op, info.precision).second) {
        throw InputError(fmt::format("--worker: two subjects for {} {} are named {}; rename one", info.op,
                                     nameOf(info.precision), quote(info.name)));
      }
      subjects_.push_back(subject);
    }
  }
}

void Workers::start(const std::string& command, const WorkerOptions& options) {
  try {
    clients_.emplace_back(command, options);
  } catch (const WorkerLost& lost) {
    if (!lost.complaint.empty()) throw InputError(fmt::format("{} fails:\n{}", quote(command), lost.complaint));
    throw InputError(fmt::format("--worker {} does not start; check the command, and that it calls serve(): {}",
                                 quote(command), lost.what()));
  }
}

void Workers::startBuiltIn(const WorkerOptions& options) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path cudaWorker = folder / "gpuconform-cuda-worker";
  const std::string advice =
      "install the CUDA Toolkit (https://developer.nvidia.com/cuda-downloads) and cuDNN 9 "
      "(https://developer.nvidia.com/cudnn-downloads)";
  try {
    if (std::filesystem::exists(cudaWorker)) {
      clients_.emplace_back(shellWord(cudaWorker.string()), options);
    } else {
      whyNoGpuWorker_ = "this build has no CUDA worker; " + advice + ", and build again";
    }
  } catch (const WorkerLost& lost) {
    whyNoGpuWorker_ = fmt::format("the CUDA worker does not start ({}); {}", lost.what(), advice);
  }
  start(shellWord((folder / "gpuconform-host-worker").string()), options);
}

void Workers::keepOnly(const std::function<bool(const SubjectInfo&)>& isWanted) {
  std::erase_if(subjects_, [&](const Subject& subject) { return !isWanted(subject.info); });
}

void Workers::setManner(const Manner& manner) {
  for (Subject& subject : subjects_) subject.manner = manner;
}

std::vector<WorkerClient*> Workers::inUse() const {
  std::vector<WorkerClient*> used;
  for (const Subject& subject : subjects_) {
    if (used.empty() || used.back() != subject.worker) used.push_back(subject.worker);
  }
  return used;
}

void Workers::addOtherDevices() {
  for (WorkerClient* worker : inUse()) {
    WorkerOptions options = worker->options();
    while (worker->usesGpu() && ++options.device < worker->open().devices) {
      start(worker->command(), options);
      onOtherDevices_.emplace_back(worker, &clients_.back().client);
    }
  }
}

std::vector<WorkerClient*> Workers::onEveryDevice() const {
  std::vector<WorkerClient*> workers = inUse();
  for (const auto& [named, copy] : onOtherDevices_) workers.push_back(copy);
  return workers;
}

std::vector<Crew> Workers::crews() const {
  std::map<std::optional<int>, Crew> byDevice;
  const auto enlist = [&](const WorkerClient* named, WorkerClient* worker) {
    worker->open();
    const auto device = worker->usesGpu() ? std::optional(worker->options().device) : std::nullopt;
    byDevice.try_emplace(device, Crew{device}).first->second.members[named] = worker;
  };
  for (WorkerClient* worker : inUse()) enlist(worker, worker);
  for (const auto& [named, worker] : onOtherDevices_) enlist(named, worker);
  std::vector<Crew> crews;
  crews.reserve(byDevice.size());
  for (const auto& [device, crew] : byDevice) crews.push_back(crew);
  return crews;
}

}  // namespace gpuconform
