#pragma once

#include "src/diagnosis/evidence.h"

namespace gpuconform {

// The hypotheses that hold for any kind of op. Each oracle has further ones.

Explanation race(const Evidence& evidence);
Explanation neverWritten(const Evidence& evidence);
Explanation zeros(const Evidence& evidence);

}  // namespace gpuconform
