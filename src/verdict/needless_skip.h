#pragma once

#include "src/verdict/verdict.h"

namespace gpuconform {

/// Marks a skip that the size of the case does not explain. The output is not wrong, but the run cannot pass.
inline const Cause kNeedlessSkip = {"needless_skip",
                                    "a leak, a wrong size or another process: a case this small needs little memory"};

inline bool isNeedlessSkip(const Verdict& verdict) { return verdict.cause && verdict.cause->id == kNeedlessSkip.id; }

}  // namespace gpuconform
