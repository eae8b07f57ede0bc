#include <optional>

#include "gpuconform/kernels/cuda/status.h"
#include "gpuconform/worker/call.h"
#include "kernels/cuda/stress.h"
#include "kernels/thrust/loading.h"

namespace gpuconform {
namespace {

// In cycles of the GPU: about 0.1 ms.
constexpr long long kMoment = 200'000;

using Copy = Device::Copy;

__device__ void waitUntil(long long time) {
  while (clock64() < time) {
  }
}

// It waits for the host to queue the subject's work, but not for ever: a subject may wait for this stream.
__global__ void copyLate(const Copy* copies, std::size_t count, const volatile bool* isQueued) {
#if __CUDA_ARCH__ >= 900
  // From here a kernel with programmatic dependent launch may start, and must wait before it touches an operand.
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  for (int moments = 0; moments < 100 && !*isQueued; ++moments) waitUntil(clock64() + kMoment);
  waitUntil(clock64() + kMoment);
  for (const Copy* copy = copies; copy < copies + count; ++copy) {
    for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < copy->bytes; i += gridDim.x * blockDim.x)
      copy->to[i] = copy->from[i];
  }
}

__global__ void fillSharedMemory(unsigned words) {
  extern __shared__ volatile unsigned shared[];
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) shared[i] = ~0U;
}

// Each block keeps its multiprocessor busy for a time of its own, so that the subject's blocks fall out of step.
__global__ void keepBusy(volatile unsigned* words, unsigned count, unsigned round) {
  unsigned bits = (blockIdx.x + 1) * 0x9E3779B9U * (2 * round + 1);
  const long long duration = 2 * kMoment / 256 * (bits >> 24);
  bits += threadIdx.x;
  for (const long long start = clock64(); clock64() - start < duration; bits = bits * 1664525 + 1013904223)
    words[bits % count] = bits;
}

// It does not wait for the default stream, nor that one for it.
Owned<cudaStream_t> newStream() {
  return own<cudaStream_t>([](auto* made) { check(cudaStreamCreateWithFlags(made, cudaStreamNonBlocking)); },
                           cudaStreamDestroy);
}

volatile bool& isQueued() {
  static const auto flag = own<void*>([](void** made) { check(cudaMallocHost(made, sizeof(bool))); }, cudaFreeHost);
  return *static_cast<bool*>(flag.get());
}

/// The operands as a subject must find them.
class Backup {
 public:
  Backup(Device& device, const StressedCall& call, cudaStream_t stream) : stream_(stream) {
    for (const std::span<std::byte> operand : call.operands) {
      std::byte* saved = blocks_.emplace_back(device.allocate(operand.size() + 1)).start.get();
      check(cudaMemcpyAsync(saved, operand.data(), operand.size(), cudaMemcpyDefault));
      copies_.push_back({operand.data(), saved, operand.size()});
    }
    const std::span<const std::byte> table = std::as_bytes(std::span(copies_));
    table_ = device.allocate(table.size());
    check(cudaMemcpyAsync(table_.start.get(), table.data(), table.size(), cudaMemcpyDefault));
    device.awaitTransfers();
  }

  void restore() const {
    for (const Copy& copy : copies_) check(cudaMemcpyAsync(copy.to, copy.from, copy.bytes, cudaMemcpyDefault, stream_));
  }

  // Until then they hold zeros, which are valid as indices too.
  void restoreLate() const {
    for (const Copy& copy : copies_) check(cudaMemsetAsync(copy.to, 0, copy.bytes, stream_));
    isQueued() = false;
    copyLate<<<32, 256, 0, stream_>>>(reinterpret_cast<const Copy*>(table_.start.get()), copies_.size(), &isQueued());
  }

 private:
  cudaStream_t stream_;
  std::vector<Device::Block> blocks_;
  std::vector<Copy> copies_;
  Device::Block table_;
};

void leaveNanInSharedMemory(cudaStream_t stream) {
  const int bytes = deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  check(cudaFuncSetAttribute(fillSharedMemory, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  fillSharedMemory<<<2 * deviceAttribute(cudaDevAttrMultiProcessorCount), 256, bytes, stream>>>(bytes / 4);
}

void startLoad() {
  constexpr unsigned kWords = 1 << 22;
  static const Owned<cudaStream_t> stream = newStream();
  static const Owned<void*> words = own<void*>([](void** made) { check(cudaMalloc(made, kWords * 4)); }, cudaFree);
  static unsigned round = 0;
  keepBusy<<<deviceAttribute(cudaDevAttrMultiProcessorCount), 512, 0, stream.get()>>>(
      static_cast<unsigned*>(words.get()), kWords, round++);
}

// Relaxed, since the subject allocates its workspace meanwhile.
Owned<cudaGraphExec_t> graphOf(const StressedCall& call, cudaStream_t stream) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  bool hasThrown = false;
  try {
    call.run(stream);
  } catch (const std::runtime_error&) {
    hasThrown = true;
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &captured);
  const Owned<cudaGraph_t> graph(captured, [](cudaGraph_t made) {
    if (made != nullptr) cudaGraphDestroy(made);
  });
  if (hasThrown || status != cudaSuccess) {
    cudaGetLastError();
    throw Unsupported("the call runs, but not while a graph captures it");
  }
  return own<cudaGraphExec_t>([&](auto* made) { check(cudaGraphInstantiate(made, graph.get())); },
                              cudaGraphExecDestroy);
}

}  // namespace

Stresses stressesOnGpu() { return kStressesOfStreams.with({Stress::kSharedNan, Stress::kLoad}); }

void runUnderStressOnGpu(Device& device, const StressedCall& call) {
  if (const auto why = thrust_kernels::whyKernelsCannotLoad()) throw Unsupported(*why);
  static const Owned<cudaStream_t> ownStream = newStream();
  const Stresses stresses = call.stresses;
  cudaStream_t stream = kStressesOfStreams.meets(stresses) ? ownStream.get() : nullptr;
  std::optional<Backup> backup;
  if (stresses.meets({Stress::kLateInputs, Stress::kGraph})) backup.emplace(device, call, stream);
  const auto disturb = [&] {
    if (stresses.has(Stress::kSharedNan)) leaveNanInSharedMemory(stream);
    if (stresses.has(Stress::kLoad)) startLoad();
    if (stresses.has(Stress::kLateInputs)) backup->restoreLate();
    check(cudaGetLastError());
  };
  try {
    if (stresses.has(Stress::kGraph)) {
      call.run(stream);  // libraries set themselves up in their first call, which no graph may hold
      device.synchronize();
      const Owned<cudaGraphExec_t> graph = graphOf(call, stream);
      // The second replay meets what the first has left in the workspace.
      for (int replay = 0; replay < 2; ++replay) {
        backup->restore();
        disturb();
        check(cudaGraphLaunch(graph.get(), stream));
        isQueued() = true;
        device.synchronize();
      }
    } else {
      disturb();
      call.run(stream);
      isQueued() = true;
    }
  } catch (...) {
    cudaDeviceSynchronize();  // before the memory that the stream uses is freed
    throw;
  }
  device.synchronize();
}

}  // namespace gpuconform
