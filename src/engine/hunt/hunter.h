#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "src/engine/hunt/findings.h"
#include "src/engine/hunt/novelty.h"
#include "src/engine/hunt/terrain.h"

namespace gpuconform {

class Hunter;

/// What the hunters of all devices share.
struct Hunt {
  Engine& engine;
  std::uint64_t seed;
  std::function<Terrain(std::string_view op, Precision type)> terrainOf;
  Deadline deadline;
  Index mostCases;  ///< of each hunter

  /// These are called with the mutex held: on every verdict, when `unreduced` has grown, and when a failure has joined
  /// or made a finding.
  std::function<void(const Verdict&)> onVerdict = {};
  std::function<void()> onUnreduced = {};
  std::function<void(const Finding&, const Verdict&)> onFailure = {};

  std::mutex mutex = {};  ///< for what follows
  Findings findings = {};
  std::map<const Hunter*, Failure> unreduced = {};  ///< that are in no finding yet, since they are being shrunk
  std::map<const KnownFault*, Index> leftOut = {};  ///< attempts that each says may crash or hang
  Index cases = 0;
  Index runs = 0;
  std::atomic<bool> isStopping = false;
};

/// Searches on the workers of one device. What it tries follows from the seed and from what it has seen, and never from
/// the clock.
class Hunter {
 public:
  /// `device` is its number in a hunt on several.
  Hunter(Hunt& hunt, const std::vector<Subject>& subjects, std::optional<int> device);

  void run();

 private:
  /// The subjects of one op in one type.
  struct Quarry {
    std::vector<Subject> subjects;
    Terrain terrain;
    Novelty novelty = {};
  };

  static constexpr int kNeighboursOfLead = 4;

  /// A run whose neighbours are worth trying.
  struct Lead {
    Quarry* quarry;
    Subject* subject;
    Attempt attempt;
    Indices tiles;
    int neighbours = kNeighboursOfLead;
  };

  [[nodiscard]] bool isOver() const;
  void explore(Quarry& quarry);
  void follow(const Lead& lead);
  std::optional<Case> newestOf(Quarry& quarry, const Subject& subject, const std::function<Case(CaseSize)>& draw);
  void tryVariants(Quarry& quarry, Subject& subject, SharedCase& sharedCase, const Manner& manner);
  Stresses drawStresses(Stresses possible);
  void tryVariant(Quarry& quarry, Subject& subject, SharedCase& sharedCase, const VariantInfo& variant,
                  const Attempt& attempt);
  void take(Quarry& quarry, Subject& subject, const Attempt& attempt, Verdict verdict);
  Index report(Quarry& quarry, Subject& subject, const Failure& failure);

  Hunt& hunt_;
  std::optional<int> device_;
  std::vector<Quarry> quarries_;
  Dice dice_;
  std::deque<Lead> leads_;
  std::map<const WorkerClient*, Index> runsCounted_;
  Index cases_ = 0;
  Index origin_ = 0;  // of the attempts under way
};

}  // namespace gpuconform
