#pragma once

#include "gpuconform/deprecated.h"
#include "src/worker/run_guarded.h"

GPUCONFORM_DEPRECATED_HEADER

namespace gpuconform {

/// One run, on operands of its own, for programs with a serving loop of their own.
inline protocol::Json runGuarded(Device& device, const Subjects::Runnable& runnable, const Case& anyCase,
                                 const protocol::Json& operands, std::span<std::byte> memory) {
  return GuardedOperands(device, anyCase, operands, memory).run(runnable);
}

}  // namespace gpuconform
