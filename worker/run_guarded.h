#pragma once

#include <span>

#include "gpuconform/worker/device.h"
#include "gpuconform/worker/protocol.h"
#include "gpuconform/worker/subjects.h"

namespace gpuconform {

/// Uploads the operands of a request from `memory`, runs the subject, checks the guards and the inputs, and downloads
/// the output. Returns the reply.
protocol::Json runGuarded(Device& device, const Subjects::Runnable& runnable, const Case& anyCase,
                          const protocol::Json& operands, std::span<std::byte> memory,
                          std::span<const std::unique_ptr<Probe>> probes = {});

}  // namespace gpuconform
