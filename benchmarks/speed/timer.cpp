// gpuconform's side of the speed benchmark. Reads a plan from run.py and prints the times, both as JSON.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "src/engine/engine.h"
#include "src/inputs/inputs.h"
#include "src/inputs/read_case.h"
#include "src/support/storage.h"

namespace gpuconform {
namespace {

using Json = nlohmann::json;
using Clock = std::chrono::steady_clock;

/// The seconds that each named step took, round after round.
class Laps {
 public:
  template <class Step>
  auto time(const std::string& name, Step step) {
    const auto start = Clock::now();
    auto result = step();
    const Seconds taken = Clock::now() - start;
    seconds_[name].push_back(taken.count());
    return result;
  }

  [[nodiscard]] const auto& seconds() const { return seconds_; }

 private:
  std::map<std::string, std::vector<double>> seconds_;
};

// The time of anything but a pass is not the time of a verdict.
void expectPass(const std::vector<Verdict>& verdicts) {
  for (const Verdict& verdict : verdicts) {
    if (verdict.status == Status::kPass) continue;
    throw std::runtime_error(
        fmt::format("{} on {}: {}: {}", verdict.subject, verdict.caseText, nameOf(verdict.status), verdict.reason));
  }
}

void timeVerdicts(Engine& engine, const Subject& first, const Subject& further, const Case& anyCase, std::uint64_t seed,
                  Laps& laps) {
  std::optional<SharedCase> shared;
  expectPass(laps.time("fresh", [&] { return engine.test(first, shared.emplace(anyCase, seed, 1)); }));
  expectPass(laps.time("further", [&] { return engine.test(further, *shared); }));
}

void timeStages(const Engine& engine, const Subject& subject, const Case& anyCase, std::uint64_t seed, Laps& laps) {
  const SubjectInfo& info = subject.info;
  const Standard standard{engine.tolerances().lookup(info.op, info.precision, info.name), info.traits};
  auto inputs = laps.time("inputs", [&] { return makeInputs(anyCase, seed); });
  const auto reference = laps.time("reference", [&] { return makeReference(anyCase, std::move(inputs)); });
  const Reply reply =
      laps.time("worker", [&] { return subject.worker->run(info.name, "", anyCase, reference->operands()); });
  if (reply.outcome != Reply::Outcome::kOk) throw std::runtime_error(info.name + ": " + reply.reason);
  for (const char* lap : {"first judge", "later judge"}) {
    const Judgement judgement = laps.time(lap, [&] { return judge(*reference, reply.output, standard); });
    if (judgement.status != Status::kPass) throw std::runtime_error(info.name + ": " + judgement.reason);
  }
}

Subject findSubject(const Workers& workers, const std::string& name, const Case& anyCase) {
  const auto found = std::ranges::find_if(
      workers.subjects(), [&](const Subject& subject) { return subject.info.name == name && subject.takes(anyCase); });
  if (found == workers.subjects().end()) throw std::runtime_error("no subject " + name + " takes the case");
  return *found;
}

Json timeWorkload(const Workers& workers, const Json& workload, const Json& plan) {
  std::vector<std::string> notes;
  const Case anyCase = readCase(workload.at("case").get<std::string>(), notes);
  const Subject first = findSubject(workers, workload.at("subjects").at(0), anyCase);
  const Subject further = findSubject(workers, workload.at("subjects").at(1), anyCase);

  // No seed comes twice, so no cache of inputs or references can be hit.
  std::uint64_t seed = 0;
  Engine engine({});
  Laps warmUp;
  timeVerdicts(engine, first, further, anyCase, ++seed, warmUp);

  Laps laps;
  const auto repeat = [&](const auto& round) {
    const auto end = Clock::now() + Seconds(plan.at("seconds").get<double>());
    for (int rounds = 0; rounds < plan.at("rounds") || Clock::now() < end; ++rounds) round();
  };
  if (plan.at("verdicts")) repeat([&] { timeVerdicts(engine, first, further, anyCase, ++seed, laps); });
  if (plan.at("stages")) repeat([&] { timeStages(engine, first, anyCase, ++seed, laps); });
  return laps.seconds();
}

Json carryOut(const Json& plan) {
  const Workers workers({}, plan.at("subjects"), {});
  if (workers.subjects().empty()) throw std::runtime_error(workers.whyNoGpuWorker() + "; or pass --host");
  Json result = {{"device", Json::object()}, {"libraries", Json::object()}, {"laps", Json::array()}};
  for (WorkerClient* worker : workers.inUse()) {
    const Opening& opening = worker->open();
    if (!opening.isReady()) throw std::runtime_error(opening.reason + "; without a GPU, pass --host");
    if (worker->usesGpu()) result["device"] = opening.device;
    for (const Library& library : opening.libraries) result["libraries"][library.name] = library.version;
  }
  for (const Json& workload : plan.at("workloads")) result["laps"].push_back(timeWorkload(workers, workload, plan));
  return result;
}

}  // namespace
}  // namespace gpuconform

int main() {
  gpuconform::keepFreedHeap();
  try {
    std::cout << gpuconform::carryOut(nlohmann::json::parse(std::cin)) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "gpuconform-timer: " << error.what() << '\n';
    return 1;
  }
}
