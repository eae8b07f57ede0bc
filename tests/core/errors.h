#pragma once

// Errors of a chosen size. The tests write the bounds out again, so that a change to the rule or to tolerances.yaml
// shows.

#include <functional>

#include "support.h"

namespace gpuconform {

inline constexpr double kU = 0x1p-24;
inline const std::string kConv = "conv_backward_filter float n=2 c=4 h=8 w=8 k=4 r=3 s=3";

struct Element {
  double e;
  double l;
  double q;
  double n;
};
using Bound = std::function<double(const Element&)>;

// Puts an element of `values` `share` of its bound away from Eigen's result.
inline void shift(const Array& values, const SumReference& reference, Index position, double share,
                  const Bound& bound) {
  const Magnitudes sizes = magnitudesOf(reference.sumAt(position));
  const double e = reference.expected()[position];
  const Element element{std::abs(e), static_cast<double>(sizes.absolute), static_cast<double>(sizes.euclidean),
                        static_cast<double>(sizes.nonzero + 3)};
  values.set(position, e + share * bound(element));
}

inline Judgement withFirstAt(const Attempt& attempt, double share, const Bound& bound) {
  shift(attempt.output, attempt.sums(), 0, share, bound);
  return attempt.judgement();
}

inline Judgement withAllAt(const Attempt& attempt, double share, const Bound& bound) {
  for (Index i = 0; i < attempt.output.size(); ++i) shift(attempt.output, attempt.sums(), i, share, bound);
  return attempt.judgement();
}

inline void expectFailure(const Judgement& judgement, const std::string& words) {
  EXPECT_EQ(judgement.status, Status::kFail);
  EXPECT_THAT(judgement.reason, HasSubstr(words));
}

inline double nextUp(const Attempt& attempt, Index position, int ulps = 1) {
  const double value = attempt.reference.expected()[position];
  return value + std::copysign(ulps * ulpOf(attempt.reference.precision(), value), value);
}

inline double scaledUnit(const Element& x) { return kU * std::sqrt(x.n) * (x.e + 2 * x.q); }

}  // namespace gpuconform
