#include "checkers.h"

#include <algorithm>

#include "apart.h"
#include "benchmarks/detection/peers.h"
#include "fixtures/catalog.h"
#include "gpuconform/ops/case_text.h"
#include "src/engine/engine.h"
#include "src/inputs/memory_need.h"

namespace gpuconform::mutation {

double workOf(const Case& anyCase) {
  const auto elements = static_cast<double>(outputOf(operandsOf(anyCase)).layout.count());
  const bool hasSumOfEach = partOf<MatrixOp>(anyCase) == nullptr;
  const auto* sparse = partOf<SparseOp>(anyCase);
  const double terms =
      hasSumOfEach ? static_cast<double>(sumLengthOf(anyCase)) * (sparse != nullptr ? sparse->density : 1) : 1;
  return elements * (terms + 8) + storageBytes(anyCase);
}

std::vector<Case> tierOf(const Target& target, std::uint64_t seed, double mostTerms) {
  std::vector<Case> tier = builtInCases(Tier::kDefault, seed, [&](std::string_view op, Precision type) {
    return op == target.op && type == target.type;
  });
  std::erase_if(tier, [&](const Case& each) { return !target.takes(each) || workOf(each) > mostTerms; });
  std::ranges::stable_sort(tier, {}, workOf);
  return tier;
}

std::map<std::string, TierResult> runTier(const std::string& worker, const std::vector<std::string>& names,
                                          const std::vector<Case>& tier, std::uint64_t seed) {
  std::map<std::string, TierResult> results;
  if (names.empty()) return results;
  Engine engine({.seed = seed, .diagnoses = false});
  const Workers workers({worker}, names, {.timeout = Seconds(2)});
  std::vector<Subject> standing = workers.subjects();
  WorkerClient& client = *standing.at(0).worker;
  for (const Case& anyCase : tier) {
    client.shareDeviceAmong(1 + static_cast<int>(workOf(anyCase) / 1e6));  // which multiplies the timeout
    std::erase_if(standing, [&](const Subject& subject) {
      TierResult& result = results[subject.info.name];
      Verdict verdict = engine.test(subject, anyCase).front();
      result.verdicts += wasChecked(verdict.status) ? 1 : 0;
      if (!failsTheRun(verdict.status)) return false;
      // Another mutant may have damaged the worker, and this one may have.
      client.releaseMemory();
      if (verdict.status != Status::kTimeout) verdict = engine.test(subject, anyCase).front();
      client.releaseMemory();
      if (failsTheRun(verdict.status)) result.failure = verdict.caseText + ": " + verdict.reason;
      return failsTheRun(verdict.status);
    });
  }
  return results;
}

PeerCheck::PeerCheck(std::string peer, const Target& target, const std::vector<Case>& shapes)
    : peer_(std::move(peer)), features_(target.features) {
  const Run original = target.bind(nullptr);
  for (const Case& shape : shapes) {
    if (rejects(original, shape)) {
      ++falseAlarms_;
    } else {
      shapes_.push_back(shape);
    }
  }
}

bool PeerCheck::rejects(const Run& run, const Case& shape) const {
  const detection::Specimen specimen{.description = {},
                                     .traits = {.features = features_},
                                     .takesLargeCases = true,
                                     .rows = std::bind_front(runOnArrays, run)};
  return detection::peerRejects(peer_, specimen, {shape});
}

bool PeerCheck::rejects(const Run& mutant) const {
  return Ending::kNo != apart([&] {
           return std::ranges::any_of(shapes_, [&](const Case& shape) {
             allowSeconds(2);
             return rejects(mutant, shape);
           });
         });
}

}  // namespace gpuconform::mutation
