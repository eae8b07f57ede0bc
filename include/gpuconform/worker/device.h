#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpuconform/ops/stress.h"
#include "gpuconform/worker/probe.h"

namespace gpuconform {

/// There is no such hardware, or no driver for it. Any other failure to open a device means that it is broken.
class DeviceAbsent : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device has too little memory for a case, which is then skipped.
class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device has stopped at an access whose address is no multiple of its size.
class MisalignedAccess : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// "name", and whatever else tells one machine from another.
using DeviceFacts = std::map<std::string, std::string>;

/// One call of a subject, for a device to disturb.
struct StressedCall {
  Stresses stresses;
  std::vector<std::span<std::byte>> operands;  ///< on the device, as the subject must find them
  std::function<void(void* stream)> run;
};

/// The memory that subjects work in. The runtime needs no more than this from a back end.
class Device {
 public:
  struct Block {
    std::shared_ptr<std::byte> start;  ///< aligned to 256 bytes
    std::size_t size;
  };

  struct Copy {
    std::byte* to = nullptr;
    const std::byte* from = nullptr;
    std::size_t bytes = 0;
  };

  virtual ~Device() = default;

  [[nodiscard]] virtual bool isGpu() const = 0;
  virtual DeviceFacts open(int ordinal) = 0;

  /// These two follow open(): how many such devices the machine has, and the bytes of memory of this one.
  [[nodiscard]] virtual int count() const { return 1; }
  [[nodiscard]] virtual std::size_t memoryBytes() const { return 0; }

  virtual Block allocate(std::size_t bytes) = 0;

  /// At least `bytes`, with an unmapped page before and after.
  virtual Block allocateFenced(std::size_t bytes) = 0;

  /// Host memory through which transfers are fast. Empty if the device's own memory is the host's.
  virtual std::span<std::byte> staging() = 0;

  /// Whether copy() takes any two places, on the host or the device, as a new device should. If not, all goes through
  /// staging(), which is slower.
  [[nodiscard]] virtual bool copiesAnywhere() const { return false; }

  /// Says that large copies will start or end in `memory`, which stays mapped until the next call.
  virtual void expectCopiesWith(std::span<std::byte> /*memory*/) {}

  /// These two may return before they are done, and take effect in order.
  virtual void copy(std::byte* to, const std::byte* from, std::size_t bytes) = 0;
  virtual void fill(std::byte* place, unsigned char value, std::size_t bytes) = 0;

  /// Small copies to and from staging(), none of which depends on another.
  virtual void copyAll(std::span<const Copy> copies) {
    for (const Copy& each : copies) copy(each.to, each.from, each.bytes);
  }

  /// Whether addUpHashes() works. It spares large operands the way to the host while they stay the same.
  [[nodiscard]] virtual bool canHash() const { return false; }

  /// Adds up the hashes of the words of 8 bytes in `onDevice`, as a fingerprint does, in as many parts as `sums` has.
  /// Those lie in staging(). It takes effect in order with the copies.
  virtual void addUpHashes(std::span<const std::byte> /*onDevice*/, std::span<std::uint64_t> /*sums*/) {}

  /// Waits for all work. Throws if it failed, and keeps throwing if the device can no longer be used.
  virtual void synchronize() = 0;

  /// These two follow open(), and throw ProbeUnavailable with the reason and its remedy.
  virtual std::unique_ptr<Probe> kernelTracer() { throw ProbeUnavailable("this device cannot trace kernels"); }
  virtual std::unique_ptr<Probe> counterReader(const std::vector<std::string>& /*names*/) {
    throw ProbeUnavailable("this device has no counters");
  }

  /// Those that runUnderStress() applies. It starts on an idle device.
  [[nodiscard]] virtual Stresses stresses() const { return {}; }
  virtual void runUnderStress(const StressedCall& call) { call.run(nullptr); }

  /// Waits for allocations, copies and fills, but not for a stream that runUnderStress() has given out.
  virtual void awaitTransfers() {}

  /// The same device for one of several threads that use it at once, or null. The thread opens it, and then waits for
  /// its own work only.
  [[nodiscard]] virtual std::unique_ptr<Device> lane() const { return nullptr; }

  /// On which copies and fills take effect. Null for the default stream.
  [[nodiscard]] virtual void* stream() const { return nullptr; }
};

/// Whether the kernel has an NVIDIA GPU for us, whatever is or is not installed to use it.
bool hasNvidiaHardware();

/// The CPU's own memory.
std::unique_ptr<Device> hostDevice();

}  // namespace gpuconform
