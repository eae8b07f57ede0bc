#pragma once

#include <optional>
#include <string>

#include "gpuconform/ops/array.h"
#include "src/oracle/position_set.h"
#include "src/verdict/tolerances.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

/// Fewer elements say little about an RMS.
inline constexpr Index kFewestForRms = 256;

/// What a subject is held to.
struct Standard {
  Thresholds thresholds;
  Traits traits;

  bool operator==(const Standard&) const = default;
};

/// The outcome of the pass rule on one output. Positions are those of Reference::expected().
struct Judgement {
  Status status = Status::kPass;
  std::string reason;
  std::optional<double> error;
  std::optional<double> threshold;
  std::optional<double> bits;
  std::optional<double> blindSpot;
  std::optional<Cause> cause;  ///< set where the fault names itself, as a write out of bounds does

  Array values;                ///< the output, arranged as the expected one
  PositionSet isBad;           ///< empty if no single element is to blame
  std::optional<Index> shown;  ///< the element that a message should show
  Traits traits;               ///< of the standard
};

/// A figure, and what it may be at most.
struct Measure {
  std::string_view name;  ///< "relative error"
  double error = 0;
  double threshold = 0;
  const Threshold* setting = nullptr;  ///< null where the result must be exact
  std::string_view reason = {};        ///< for a failure that the figure does not explain

  /// NaN counts as beyond everything.
  [[nodiscard]] bool isWorseThan(const Measure& other) const;
  void recordIn(Judgement& judgement) const;

  /// Records the measure as the reason for a failure.
  void failIn(Judgement& judgement, Status status) const;
};

/// What the definition says about one element that a quick comparison could not clear.
struct Examination {
  Status status = Status::kPass;
  Measure measure = {};
  Index cost = 1;        ///< in terms
  bool flushed = false;  ///< passes only because subnormals may be flushed to zero
  double allowance = 0;  ///< on a pass: a distance that would have passed too
  std::string whySkipped = {};
};

/// The elements that a screen has not cleared.
struct Suspects {
  PositionSet positions;
  std::optional<Index> likeliest = {};
};

/// Judges one output under one standard. judge() takes the three steps in their order.
class PassRule {
 public:
  virtual ~PassRule() = default;

  /// Clears what a cheap pass over all elements can, erring only towards suspicion, and records its figures.
  virtual Suspects screen(Judgement& judgement) = 0;

  /// Judges one suspect by its definition. It runs on all cores at once.
  [[nodiscard]] virtual Examination examine(Index position) const = 0;

  /// Follows if no element has failed: checks what only many elements show, and on a pass states the blind spot.
  /// `examinedAllowance` is the largest allowance of any suspect.
  virtual void conclude(double examinedAllowance, Judgement& judgement) const = 0;
};

}  // namespace gpuconform
