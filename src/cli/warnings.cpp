#include "src/cli/warnings.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/report/console.h"
#include "src/support/spelling.h"
#include "src/support/text.h"
#include "src/verdict/version.h"

namespace gpuconform {
namespace {

using Texts = std::set<std::string>;

void warnOfIdleGlobs(const KnownFault& fault, std::string_view key, const std::vector<std::string>& globs,
                     const Texts& met, Warnings& warnings) {
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(met, [&](const std::string& text) { return matchesGlob(glob, text); })) continue;
    warnings.push_back(
        fmt::format("{}: the {} {} matches none for {} in this run", fault.place, key, quote(glob), fault.op));
  }
}

}  // namespace

void printWarnings(const Warnings& warnings) {
  constexpr Index kMostShown = 50;
  std::fflush(stdout);
  for (Index i = 0; i < std::min(std::ssize(warnings), kMostShown); ++i)
    fmt::print(stderr, "warning: {}\n", printable(warnings[i]));
  if (std::ssize(warnings) > kMostShown)
    fmt::print(stderr, "warning: and {} more like these\n", withCommas(std::ssize(warnings) - kMostShown));
}

Warnings unmatchedSubjectGlobs(const std::vector<std::string>& globs, const std::vector<Subject>& subjects) {
  Warnings warnings;
  for (const std::string& glob : globs) {
    if (std::ranges::none_of(subjects, [&](const Subject& subject) { return subject.answersTo(glob); }))
      warnings.push_back("--subject: no subject matches " + quote(glob));
  }
  return warnings;
}

Warnings idleSubjectGlobs(const std::vector<std::string>& globs, const std::vector<Subject>& subjects,
                          const std::vector<Case>& cases) {
  Warnings warnings = unmatchedSubjectGlobs(globs, subjects);
  for (const std::string& glob : globs) {
    const auto matches = [&](const Subject& subject) { return subject.answersTo(glob); };
    const auto hasWork = [&](const Subject& subject) {
      return matches(subject) && std::ranges::any_of(cases, [&](const Case& each) { return subject.takes(each); });
    };
    if (std::ranges::any_of(subjects, matches) && std::ranges::none_of(subjects, hasWork)) {
      warnings.push_back(fmt::format("--subject: {} matches no subject that takes any of the cases", quote(glob)));
    }
  }
  return warnings;
}

Warnings idleTolerances(const Tolerances& tolerances, const std::vector<Subject>& subjects) {
  Warnings warnings;
  for (const Tolerances::Setting& setting : tolerances.overlaid()) {
    const bool isOfAClass = setting.key.find('.') != std::string::npos;
    const auto uses = [&](const Subject& subject) {
      const SubjectInfo& info = subject.info;
      return setting.appliesTo(info.op, info.precision, info.name) &&
             (!isOfAClass || info.hasVariants || info.traits.arithmetic != Arithmetic::kIeee);
    };
    if (std::ranges::any_of(subjects, uses)) continue;
    warnings.push_back(fmt::format("{} applies to nothing: no subject{}{} takes {}{}", setting.threshold.origin,
                                   setting.subject == "*" ? "" : " that matches " + quote(setting.subject),
                                   isOfAClass ? " in that class" : "", setting.op,
                                   setting.types.name().empty() ? "" : fmt::format(" {}", setting.types.name())));
  }
  return warnings;
}

Warnings doubtsAbout(const std::vector<KnownFault>& faults) {
  const Names ids = causeIds();
  Warnings warnings;
  for (const KnownFault& fault : faults) {
    for (const std::string& cause : fault.causes) {
      if (std::ranges::count(ids, cause) > 0) continue;
      warnings.push_back(fmt::format("{}: unknown cause {}, which no failure has; did you mean '{}'?", fault.place,
                                     quote(cause), nearestName(ids, cause)));
    }
    for (const Condition& condition : fault.conditions) {
      if (!condition.excludesNothing()) continue;
      warnings.push_back(
          fmt::format("{}: a list means any of its conditions, so every {} meets this one; a range is "
                      "written 448..1023",
                      fault.place, condition.key));
    }
  }
  return warnings;
}

Warnings idleKnownFaults(const std::vector<KnownFault>& faults, const Workers& workers, const Tally& tally) {
  Texts devices;
  std::map<std::string, std::string> versions;
  for (WorkerClient* worker : workers.onEveryDevice()) {
    const Platform platform = platformOf(*worker);
    devices.insert(platform.device);
    versions.insert(platform.versions.begin(), platform.versions.end());
  }
  Warnings warnings;
  for (const KnownFault& fault : faults) {
    if (fault.isBuiltIn) continue;
    Texts subjects;
    Texts variants;
    for (const auto& [info, worker, manner] : workers.offered()) {
      if (info.op != fault.op || !fault.isFor(info.precision)) continue;
      subjects.insert(info.name);
      const auto isNamed = [&name = info.name](const std::string& glob) { return matchesGlob(glob, name); };
      if (std::ranges::any_of(fault.subjects, isNamed)) variants.merge(tally.checkedVariants(info.op, info.name));
    }
    warnOfIdleGlobs(fault, "subject", fault.subjects, subjects, warnings);
    if (variants.empty()) continue;  // its subjects did not run, so nothing is known of the rest
    warnOfIdleGlobs(fault, "variant", fault.variants, variants, warnings);
    warnOfIdleGlobs(fault, "device", fault.devices, devices, warnings);
    if (fault.library.empty()) continue;
    if (const auto loaded = versions.find(fault.library); loaded == versions.end()) {
      warnings.push_back(fmt::format("{}: no worker reports the library {}", fault.place, quote(fault.library)));
    } else if (fault.boundsVersions() && !releaseOf(loaded->second)) {
      warnings.push_back(fmt::format("{}: the version {} starts with no number, so it is outside from and through",
                                     fault.place, quote(loaded->second)));
    }
  }
  return warnings;
}

}  // namespace gpuconform
