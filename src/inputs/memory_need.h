#pragma once

#include <optional>
#include <string>

#include "gpuconform/ops/case.h"
#include "src/support/storage.h"

namespace gpuconform {

inline constexpr Index kBytesOfEstimate = 32;

/// Whether the reference of a row op keeps what it knows of each element, or else works it out again.
bool keepsEstimates(const Case& anyCase);

/// About how many bytes the operands of a case take, once.
double storageBytes(const Case& anyCase);

/// About how many bytes of host memory a case takes, with its reference and the copies of `workers` workers.
double memoryNeed(const Case& anyCase, int workers = 1);

/// Why this machine cannot hold that much; nothing if it can.
std::optional<std::string> memoryShortfall(const Case& anyCase, int workers = 1);

/// Throws an InputError if `bytes` exceed the limit, so that a file's header cannot make us allocate them.
void expectRoomFor(double bytes);

}  // namespace gpuconform
