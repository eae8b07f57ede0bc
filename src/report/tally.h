#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "src/report/caveats.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

/// Verdicts, counted and grouped. Its size follows the subjects and causes, not the number of verdicts.
class Tally {
 public:
  /// By status.
  struct Counts {
    std::array<Index, 8> byStatus{};

    [[nodiscard]] Index operator[](Status status) const { return byStatus[static_cast<int>(status)]; }
    [[nodiscard]] Index where(bool (*selects)(Status)) const;
    Counts& operator+=(const Counts& more);
  };

  /// Verdicts that tell one story.
  struct Group {
    Index count = 0;
    Verdict first;
    std::set<int> devices;  ///< in a run on several
  };

  /// A subject, an op, a status, and the id of a cause (empty if unknown).
  using FindingKey = std::tuple<std::string, std::string, Status, std::string>;

  Tally() = default;
  explicit Tally(const std::vector<Verdict>& verdicts);

  /// Returns how many verdicts the finding now has that this one belongs to; 0 if it is no failure.
  Index add(const Verdict& verdict);

  [[nodiscard]] const Counts& total() const { return total_; }
  [[nodiscard]] Index checkedOnGpu() const { return checkedOnGpu_; }

  /// The names of the kernels that were traced behind checked verdicts.
  [[nodiscard]] const std::set<std::string>& kernels() const { return kernels_; }

  /// By op, subject and precision.
  [[nodiscard]] const auto& cells() const { return cells_; }
  /// The precisions that the cells have, in their usual order.
  [[nodiscard]] std::set<Precision> precisions() const;
  [[nodiscard]] const std::map<FindingKey, Group>& findings() const { return findings_; }

  /// Known faults, skips, unsupported cases and passes with a remark, by status and reason.
  [[nodiscard]] const auto& remarks() const { return remarks_; }

  /// The subjects that ran no case because they support none, with a reason of each.
  [[nodiscard]] std::map<std::string, std::string> neverSupported() const;

  /// What the subjects of checked verdicts declare that loosens the rule.
  [[nodiscard]] const std::set<std::string>& loosenings() const { return loosenings_; }

  /// The names of those that were checked, with and without options; an empty one for a subject without variants.
  [[nodiscard]] std::set<std::string> checkedVariants(const std::string& op, const std::string& subject) const;

  /// Why these verdicts make no pass, even if none has failed. Each is a sentence.
  [[nodiscard]] std::vector<std::string> gaps() const;

 private:
  /// Which kinds of Work a subject has met in one op and precision.
  struct Outputs {
    bool checkedEmpty = false;
    bool checkedNoTerms = false;
    bool checkedFull = false;
    bool missedFull = false;
  };

  void noteOutput(const Verdict& verdict);

  Counts total_;
  Index checkedOnGpu_ = 0;
  std::set<std::string> kernels_;
  std::map<std::string, std::map<std::string, std::map<Precision, Counts>>> cells_;
  std::map<FindingKey, Group> findings_;
  std::map<std::pair<Status, std::string>, Group> remarks_;
  std::map<std::string, std::string> whyUnsupported_;
  std::set<std::string> loosenings_;
  std::map<std::pair<std::string, std::string>, std::set<std::string>> variants_;        // by op and subject
  std::map<std::string, std::map<std::pair<std::string, Precision>, Outputs>> outputs_;  // by subject
  std::map<std::string, Group> needlessSkips_;                                           // by subject
};

/// Those of both.
std::vector<std::string> gapsOf(const Tally& tally, const Caveats& caveats);

}  // namespace gpuconform
