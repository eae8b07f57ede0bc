#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "src/engine/hunt/reduction.h"
#include "src/engine/hunt/shared_marks.h"
#include "src/support/dice.h"

namespace gpuconform {

/// Failures of one variant of a subject that look like one fault.
struct Finding {
  Failure smallest;
  Platform platform;
  Index count = 0;
  std::vector<Attempt> failures = {};  ///< the first so many
  std::vector<Attempt> forms = {};     ///< the smallest of each failure that was shrunk
  std::vector<Mark> needs = {};        ///< of every form
  std::set<std::string> causes = {};   ///< the ids; an empty one for a failure without
  std::set<Precision> types = {};
  std::set<int> devices = {};

  /// Whether the attempt has the needs; without any, whether it is no smaller than one of the forms.
  [[nodiscard]] bool foretells(const Attempt& attempt) const;
};

/// The failures of a hunt in groups, and a sample of its passes to compare them with. For one thread at a time.
class Findings {
 public:
  void addPass(const SubjectInfo& subject, const Attempt& attempt);

  /// Counts a failure under the finding that explains it, and returns that. Null if there is none.
  const Finding* join(const Failure& failure);

  /// Adds a failure that none explained. Its smallest form may still turn out to be known.
  const Finding& add(const Failure& failure, Failure smallest, Platform platform);

  /// How many there have been in the findings that foretell an attempt.
  struct Precedents {
    double losses = 0;  ///< crashes and hangs
    double failures = 0;
  };
  [[nodiscard]] Precedents failuresLike(const SubjectInfo& subject, const Attempt& attempt) const;

  [[nodiscard]] std::vector<const Finding*> all() const;

  /// What its failures share.
  [[nodiscard]] std::vector<Mark> marksOf(const Finding& finding) const;

  /// Of the same variant, in the types in which it has failed.
  [[nodiscard]] std::vector<Attempt> passesBeside(const Finding& finding) const;

 private:
  using Place = std::tuple<std::string, std::string, std::string>;  // a subject, an op, and a variant without options

  struct Sample {
    std::uint64_t seen = 0;
    std::vector<Attempt> attempts;
  };

  static Place placeOf(const Verdict& verdict);
  Finding* explaining(const Failure& failure);

  std::map<Place, std::deque<Finding>> findings_;
  std::map<std::pair<Place, Precision>, Sample> passes_;
  Dice dice_{0};
};

}  // namespace gpuconform
