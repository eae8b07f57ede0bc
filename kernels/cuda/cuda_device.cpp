#include "gpuconform/kernels/cuda/cuda_device.h"

#include <fmt/format.h>

#include "gpuconform/kernels/cuda/status.h"
#include "kernels/cuda/counter_reader.h"
#include "kernels/cuda/fenced_memory.h"
#include "kernels/cuda/kernel_tracer.h"
#include "kernels/cuda/pinned_region.h"
#include "kernels/cuda/stress.h"
#include "kernels/cuda/transfer_kernels.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

std::string cudaVersionText(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

// Returns the number of devices. Throws DeviceAbsent only where nothing is there to be broken.
int expectDevice(int ordinal) {
  int driver = 0;
  int count = 0;
  cudaDriverGetVersion(&driver);
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (driver == 0 || status == cudaErrorStubLibrary) {
    if (!hasNvidiaHardware()) throw DeviceAbsent("no NVIDIA driver is installed");
    throw std::runtime_error("an NVIDIA GPU is present, but libcuda cannot be loaded; reinstall the driver");
  }
  if (status == cudaErrorNoDevice) throw DeviceAbsent("the driver shows no GPU; is CUDA_VISIBLE_DEVICES hiding it?");
  if (status == cudaErrorInsufficientDriver) {
    throw std::runtime_error(fmt::format("the driver supports CUDA {}, but this build needs {}; upgrade the driver",
                                         cudaVersionText(driver), cudaVersionText(CUDART_VERSION)));
  }
  check(status);
  if (ordinal >= count) {
    throw std::runtime_error(fmt::format("there is no device {}; give --device a number below {}", ordinal, count));
  }
  return count;
}

// Without this, the pool gives its memory back at every synchronisation, and each run pays to map it again.
void keepMemoryInPool(int ordinal, std::uint64_t kept) {
  cudaMemPool_t pool = nullptr;
  check(cudaDeviceGetDefaultMemPool(&pool, ordinal));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(cudaStream_t stream) : stream_(stream), pinned_({}, stream) {}

  [[nodiscard]] bool isGpu() const override { return true; }

  DeviceFacts open(int ordinal) override {
    count_ = expectDevice(ordinal);
    check(cudaSetDevice(ordinal));
    staging_ = own<void*>([&](void** memory) { check(cudaMallocHost(memory, stagingBytes())); }, cudaFreeHost);
    hasKernels_ = canLaunchTransfers();
    hasPool_ = deviceAttribute(cudaDevAttrMemoryPoolsSupported) != 0;  // virtual GPUs often have none

    cudaDeviceProp properties{};
    int driver = 0;
    int runtime = 0;
    check(cudaGetDeviceProperties(&properties, ordinal));
    check(cudaDriverGetVersion(&driver));
    check(cudaRuntimeGetVersion(&runtime));
    memoryBytes_ = properties.totalGlobalMem;
    if (hasPool_) keepMemoryInPool(ordinal, isLane() ? memoryBytes_ / 4 : std::size_t{4} << 30);
    return {{"name", properties.name},
            {"compute_capability", fmt::format("{}.{}", properties.major, properties.minor)},
            {"memory", byteSize(static_cast<double>(properties.totalGlobalMem))},
            {"driver", cudaVersionText(driver)},
            {"runtime", cudaVersionText(runtime)}};
  }

  [[nodiscard]] int count() const override { return count_; }
  [[nodiscard]] std::size_t memoryBytes() const override { return memoryBytes_; }

  Block allocate(std::size_t bytes) override {
    void* start = nullptr;
    const cudaError_t status = hasPool_ ? cudaMallocAsync(&start, bytes, stream_) : cudaMalloc(&start, bytes);
    if (status == cudaErrorMemoryAllocation) {
      throwFailure(Failure::kOutOfMemory, "a buffer needs " + byteSize(static_cast<double>(bytes)), {});
    }
    check(status);
    const auto release = [hasPool = hasPool_, stream = stream_](void* memory) {
      hasPool ? cudaFreeAsync(memory, stream) : cudaFree(memory);
    };
    return {{static_cast<std::byte*>(start), release}, bytes};
  }

  Block allocateFenced(std::size_t bytes) override { return fenced_.allocate(bytes); }

  std::span<std::byte> staging() override { return {static_cast<std::byte*>(staging_.get()), stagingBytes()}; }

  void expectCopiesWith(std::span<std::byte> memory) override { pinned_ = PinnedRegion(memory, stream_); }

  [[nodiscard]] bool copiesAnywhere() const override { return true; }
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override { pinned_.copy(to, from, bytes); }

  // One launch costs less than two copies. But a probe would take it for the subject's, and it would undo a stress.
  void copyAll(std::span<const Copy> copies) override {
    hasKernels_ && !hasProbe_ && !isUnderStress_ ? launchCopies(copies, stream_) : Device::copyAll(copies);
  }

  [[nodiscard]] bool canHash() const override { return hasKernels_; }
  void addUpHashes(std::span<const std::byte> onDevice, std::span<std::uint64_t> sums) override {
    launchHashes(onDevice, sums, stream_);
  }

  void fill(std::byte* place, unsigned char value, std::size_t bytes) override {
    check(cudaMemsetAsync(place, value, bytes, stream_));
  }

  void synchronize() override {
    const cudaError_t ofLaunch = cudaGetLastError();
    check(isLane() ? cudaStreamSynchronize(stream_) : cudaDeviceSynchronize());
    check(ofLaunch);
  }

  std::unique_ptr<Probe> kernelTracer() override {
    hasProbe_ = true;
    return makeKernelTracer();
  }
  std::unique_ptr<Probe> counterReader(const std::vector<std::string>& names) override {
    hasProbe_ = true;
    return makeCounterReader(names);
  }

  [[nodiscard]] Stresses stresses() const override { return stressesOnGpu(); }
  void runUnderStress(const StressedCall& call) override {
    isUnderStress_ = true;
    const std::unique_ptr<bool, void (*)(bool*)> untilTheEnd(&isUnderStress_, [](bool* flag) { *flag = false; });
    runUnderStressOnGpu(*this, call);
  }
  void awaitTransfers() override { check(cudaStreamSynchronize(stream_)); }

  // This stream keeps its order with the default stream, so a subject that uses that is only slower.
  [[nodiscard]] std::unique_ptr<Device> lane() const override {
    return std::make_unique<CudaDevice>(cudaStreamPerThread);
  }
  [[nodiscard]] void* stream() const override { return stream_; }

 private:
  [[nodiscard]] bool isLane() const { return stream_ != nullptr; }
  [[nodiscard]] std::size_t stagingBytes() const { return std::size_t{isLane() ? 32U : 128U} << 20; }

  cudaStream_t stream_;
  int count_ = 0;
  bool hasPool_ = false;
  bool hasKernels_ = false;
  bool hasProbe_ = false;
  bool isUnderStress_ = false;
  std::size_t memoryBytes_ = 0;
  Owned<void*> staging_;
  PinnedRegion pinned_;
  FencedMemory fenced_;
};

}  // namespace

std::unique_ptr<Device> cudaDevice() { return std::make_unique<CudaDevice>(nullptr); }

}  // namespace gpuconform
