#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "src/engine/workers.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

inline const Cause kEarlierCase = {"earlier_case", "state that an earlier case left behind in the worker"};
inline const Cause kIntermittent = {"intermittent", "chance, or what ran beside it or long before"};

/// What a fresh worker must run to show a failure: each of the subjects on each of the cases. The last case fails.
struct Sequence {
  std::set<std::string> subjects;
  std::vector<Case> cases;
  bool isIntermittent = false;  ///< it passed all the same, whatever ran before it
};

/// What each worker has run of late, to find out whether a failure depends on it. Any thread may use it.
class History {
 public:
  /// Runs and judges a case, and looks it up among the known faults, but replays nothing.
  using Test = std::function<std::vector<Verdict>(const Subject&, const Case&)>;

  explicit History(Test test) : test_(std::move(test)) {}

  void add(const Subject& subject, const Case& anyCase);

  /// Tries a failure in fresh workers, alone and after earlier cases, and says in the verdict what it depends on.
  /// That takes a start of the worker each time, so only the first of a kind are tried, unless the caller `insists`.
  Sequence explain(const Subject& subject, const Case& anyCase, Verdict& failure, bool insists);

 private:
  struct Visit {
    std::string subject;
    Case anyCase;
  };
  using Visits = std::deque<Visit>;

  struct Searches {
    int fruitful = 0;
    int fruitless = 0;
  };

  class Replay;

  Test test_;
  std::mutex mutex_;
  std::map<const WorkerClient*, Visits> visits_;
  std::map<std::tuple<std::string, std::string, Status, std::string>, Searches> searches_;  // by finding
};

}  // namespace gpuconform
