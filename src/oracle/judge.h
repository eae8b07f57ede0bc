#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/oracle/position_set.h"
#include "src/oracle/reference.h"
#include "src/verdict/tolerances.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

/// What a subject is held to.
struct Standard {
  Thresholds thresholds;
  Traits traits;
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
};

/// Applies the pass rule to `output`, which is in the storage that the case describes.
Judgement judge(const Reference& reference, const Array& output, const Standard& standard);

/// Has the reference compute now what judge() will ask of it about a correct result in the ieee class.
void prepareToJudge(const Reference& reference);

/// Why the standard cannot judge this case, if it cannot.
std::optional<std::string> whyNotJudged(const Case& anyCase, const Standard& standard);

/// The lines that show one bad element and say where the others are.
std::vector<std::string> detailsOf(const Reference& reference, const Judgement& judgement);

/// Empty if no single element is to blame.
std::optional<BadMap> mapOf(const Judgement& judgement);

}  // namespace gpuconform
