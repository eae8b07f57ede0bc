#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "src/oracle/judge.h"
#include "src/support/lazy.h"

namespace gpuconform {

/// One run of a subject, judged.
struct Trial {
  std::shared_ptr<const Reference> reference;
  Judgement judgement;
  LazyMap<Arithmetic, bool> classesMet = {};  ///< in place of that of its standard
};

/// Runs the same subject on another case. Returns nothing if that gave no output.
using Rerun = std::function<std::optional<Trial>(const Case&)>;

/// Of every cause that diagnose() can name.
Names hypothesisIds();

/// The cause of a failure, if exactly one hypothesis explains it. `rerun` may be empty; then fewer can be tested.
/// If `only` has any, just the hypotheses with those ids are tried.
std::optional<Cause> diagnose(const Trial& failure, const Rerun& rerun, const std::set<std::string>& only = {});

}  // namespace gpuconform
