#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/verdict/condition.h"
#include "src/verdict/type_selector.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

/// The device and the library versions that a subject ran on.
struct Platform {
  std::string device;
  std::map<std::string, std::string> versions;  ///< by library name
};

/// A fault of a library that we cannot fix, and exactly where it shows.
struct KnownFault {
  bool isBuiltIn = false;  ///< a user's file may have the same name
  std::string fileName;
  std::string place;  ///< "known-faults.yaml:12"
  std::string reason;
  std::string op;
  std::vector<TypeSelector> types = {{}};
  std::vector<std::string> subjects;  ///< globs, as are the next two
  std::vector<std::string> variants = {"*"};
  std::vector<std::string> devices = {"*"};
  std::map<std::string, std::vector<std::string>> options;  ///< that the variant must have, with globs on their values
  Stresses stresses;                                        ///< that the run must be under
  std::vector<Status> statuses = {Status::kFail};
  std::vector<std::string> causes;  ///< without any, the entry is not for a failure that names itself, as a stray write
  bool avoids = false;              ///< the runs that it covers are not made
  std::optional<double> maxError;
  double maxShare = 1;                    ///< of the verdicts that it covers
  std::optional<Arithmetic> withinClass;  ///< whose rule the values must still pass
  std::string library;
  Indices firstVersion;
  Indices lastVersion;
  std::vector<Condition> conditions;

  /// The reason of a verdict that it excuses.
  [[nodiscard]] std::string excuse() const { return reason + " (" + place + ")"; }

  [[nodiscard]] bool isFor(Precision type) const;
  [[nodiscard]] bool boundsVersions() const { return !firstVersion.empty() || !lastVersion.empty(); }

  /// Whether the entry is about this run of a subject, whatever came of it.
  [[nodiscard]] bool covers(const Case& anyCase, const Verdict& verdict, const Platform& platform) const;
};

/// Throws an InputError that names the line.
std::vector<KnownFault> parseKnownFaults(const std::string& text, const std::string& fileName);
std::vector<KnownFault> builtInKnownFaults();

}  // namespace gpuconform
