#pragma once

#include <map>
#include <string>
#include <vector>

#include "targets.h"

namespace gpuconform::mutation {

using Mutants = std::map<std::string, Run>;  // by name

/// The cases of the default tier that a target takes, up to so many terms; the cheapest first.
std::vector<Case> tierOf(const Target& target, std::uint64_t seed, double mostTerms);

struct TierResult {
  Index verdicts = 0;
  std::string failure = {};  ///< the first failing case, and why; empty if all pass
};

/// As a run of the suite judges each subject of `worker` that is named, up to its first failure.
std::map<std::string, TierResult> runTier(const std::string& worker, const std::vector<std::string>& names,
                                          const std::vector<Case>& tier, std::uint64_t seed);

/// A peer's test, with its own inputs and rule, on the shapes where it lets the kernel as it was written pass.
class PeerCheck {
 public:
  PeerCheck(std::string peer, const Target& target, const std::vector<Case>& shapes);

  [[nodiscard]] const std::string& name() const { return peer_; }
  [[nodiscard]] Index falseAlarms() const { return falseAlarms_; }
  [[nodiscard]] Index shapesTried() const { return falseAlarms_ + std::ssize(shapes_); }

  /// A crash or a hang counts.
  [[nodiscard]] bool rejects(const Run& mutant) const;

 private:
  [[nodiscard]] bool rejects(const Run& run, const Case& shape) const;

  std::string peer_;
  Features features_;
  std::vector<Case> shapes_;
  Index falseAlarms_ = 0;
};

/// The terms of all its sums.
double workOf(const Case& anyCase);

}  // namespace gpuconform::mutation
