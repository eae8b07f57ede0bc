#pragma once

#include <optional>
#include <string>

#include "gpuconform/ops/case.h"

namespace gpuconform {

/// The bytes of host memory that this process may use.
double memoryLimit();

/// About how many bytes the operands of a case take, once.
double storageBytes(const Case& anyCase);

/// Why this machine cannot hold the case with its reference and a worker's copy; nothing if it can.
std::optional<std::string> memoryShortfall(const Case& anyCase);

/// Throws an InputError if `bytes` exceed the limit, so that a file's header cannot make us allocate them.
void expectRoomFor(double bytes);

}  // namespace gpuconform
