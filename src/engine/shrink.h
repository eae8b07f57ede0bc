#pragma once

#include <functional>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/need.h"
#include "src/verdict/verdict.h"

namespace gpuconform {

/// A wrong result must not turn into some other crash, nor a library's error into a wrong result.
inline bool failsAlike(const Verdict& failure, const Verdict& other) {
  return other.status == failure.status && other.hash.has_value() == failure.hash.has_value();
}

/// A case that still `fails`, from which no parameter can go back to its default, and no size can be lowered by
/// bisection. `failing` must fail, and meet `needs`, as the result does.
Case shrink(Case failing, const std::function<bool(const Case&)>& fails, const Needs& needs = {});

}  // namespace gpuconform
