#pragma once

#include <deque>
#include <optional>
#include <span>

#include "src/engine/candidate.h"
#include "src/engine/shared_case.h"

namespace gpuconform {

/// The two runs of each of a subject's variants on one case. Most give bits that have passed already, and a worker need
/// not wait for a verdict on those. So a request names the next runs too, and the worker makes them until one differs.
class Series {
 public:
  /// `candidates` are in the order in which they will run, and must outlive this.
  Series(SharedCase& sharedCase, std::span<const Candidate> candidates);

  /// `candidate` is an element of those. A reply may lack its output if its hash has passed under that standard.
  Reply runFirst(const Candidate& candidate);
  Reply runAgain(const Candidate& candidate, std::uint64_t hashOfFirst);

  /// Whether runs have been made that nobody has asked for yet, and how long they took.
  [[nodiscard]] bool isAhead() const { return !ahead_.empty(); }
  [[nodiscard]] Seconds timeAhead() const;

  /// As WorkerClient's, for the runs that have been handed out.
  std::optional<Reply> takeLossInCompany() { return std::exchange(lossInCompany_, std::nullopt); }

 private:
  struct Run {
    Reply reply;
    Seconds time;
    std::optional<Reply> lossInCompany = {};
  };

  Reply run(const Candidate& candidate, bool isFirst, std::optional<std::uint64_t> likelyHash);
  void request(const Candidate& candidate, bool isFirst, const Sequel& sequel);
  [[nodiscard]] Sequel sequelOf(const Candidate& candidate, bool isFirst, std::uint64_t hash) const;

  SharedCase& sharedCase_;
  std::span<const Candidate> candidates_;
  std::deque<Run> ahead_;
  std::optional<Reply> lossInCompany_;
};

}  // namespace gpuconform
