#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "src/cli/commands.h"
#include "src/report/caveats.h"

namespace gpuconform {

/// The cases of --case and --cases. The user has asked for each, so none may go unchecked in silence.
class OwnCases {
 public:
  /// Reads them, and prints the notes on them.
  explicit OwnCases(const RunOptions& options);

  [[nodiscard]] const std::vector<Case>& all() const { return cases_; }

  /// Puts the sweep of each case in its place.
  void sweep(const std::vector<Subject>& subjects);

  /// Takes the verdicts of one test.
  void note(const std::vector<Verdict>& verdicts);

  void addCaveats(const Workers& workers, Caveats& caveats) const;

 private:
  struct Line {
    std::string file;
    std::set<std::string> declinedBy = {};
  };

  std::vector<Case> cases_;
  std::map<std::string, Line> lines_;  // by case text
};

}  // namespace gpuconform
