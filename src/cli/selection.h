#pragma once

#include <string>

#include "src/cli/commands.h"

namespace gpuconform {

/// What --op and --precision ask for.
class Selection {
 public:
  /// Throws an InputError for a glob that matches no name.
  explicit Selection(const TestOptions& options);

  bool operator()(const SubjectInfo& subject) const;

 private:
  Names ops_;
  Names precisions_;
};

/// The table that --list-subjects prints.
std::string describeSubjects(const std::vector<Subject>& subjects);

}  // namespace gpuconform
