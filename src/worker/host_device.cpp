#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "gpuconform/ops/array.h"
#include "gpuconform/worker/device.h"
#include "src/support/blocks.h"
#include "src/support/storage.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

[[noreturn]] void refuse(std::size_t bytes) {
  throw OutOfMemory("the host cannot allocate " + byteSize(static_cast<double>(bytes)));
}

class HostDevice final : public Device {
 public:
  [[nodiscard]] bool isGpu() const override { return false; }
  DeviceFacts open(int /*ordinal*/) override { return {{"name", "host"}}; }

  Block allocate(std::size_t bytes) override {
    constexpr std::size_t kAlignment = 256;
    try {
      std::size_t room = bytes + kAlignment;
      const std::shared_ptr<void> storage = allocateStorage(room);
      void* start = storage.get();
      return {{storage, static_cast<std::byte*>(std::align(kAlignment, bytes, start, room))}, bytes};
    } catch (const std::bad_alloc&) {
      refuse(bytes);
    }
  }

  Block allocateFenced(std::size_t bytes) override {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t size = roundUp(bytes, page);
    void* reserved = mmap(nullptr, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved == MAP_FAILED) refuse(bytes);
    const std::shared_ptr<std::byte> start(static_cast<std::byte*>(reserved) + page,
                                           [=](std::byte*) { munmap(reserved, size + 2 * page); });
    if (mprotect(start.get(), size, PROT_READ | PROT_WRITE) != 0) refuse(bytes);
    return {start, size};
  }

  std::span<std::byte> staging() override { return {}; }
  [[nodiscard]] bool copiesAnywhere() const override { return true; }
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override { copyBytes({from, bytes}, to); }
  void fill(std::byte* place, unsigned char value, std::size_t bytes) override { std::memset(place, value, bytes); }
  void synchronize() override {}
  [[nodiscard]] std::unique_ptr<Device> lane() const override { return hostDevice(); }
};

}  // namespace

bool hasNvidiaHardware() {
  return access("/dev/nvidiactl", F_OK) == 0 || access("/usr/lib/wsl/lib/libcuda.so", F_OK) == 0;
}

std::unique_ptr<Device> hostDevice() { return std::make_unique<HostDevice>(); }

}  // namespace gpuconform
