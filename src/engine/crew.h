#pragma once

#include <map>
#include <memory>

#include "src/engine/client.h"

namespace gpuconform {

/// A worker with a shared memory of its own, so that it can run beside others.
struct OwnWorker {
  OwnWorker(const std::string& command, const WorkerOptions& options) : client(command, memory, options) {}
  OwnWorker(const WorkerClient& model, SharedProcess& shared, std::size_t lane) : client(model, memory, shared, lane) {}

  SharedMemory memory;
  WorkerClient client;
};

/// The workers that take turns at one device, or at the host.
struct Crew {
  std::optional<int> device;  ///< empty for the host

  /// By the worker that a Subject names: the one that stands for it here.
  std::map<const WorkerClient*, WorkerClient*> members = {};

  /// How many cases may be under way at once.
  int lanes = 1;

  /// Whether the lanes are threads of one process of each worker. If not, each has processes of its own.
  bool sharesProcesses = false;
};

}  // namespace gpuconform
