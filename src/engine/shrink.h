#pragma once

#include <functional>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/need.h"

namespace gpuconform {

/// A case that still `fails`, from which no parameter can go back to its default, and no size can be lowered by
/// bisection. `failing` must fail, and meet `needs`, as the result does.
Case shrink(Case failing, const std::function<bool(const Case&)>& fails, const Needs& needs = {});

}  // namespace gpuconform
