#include "kernels/cuda/kernel_tracer.h"

#include <cupti_activity.h>
#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <tuple>
#include <utility>

#include "kernels/cuda/cupti_library.h"

namespace gpuconform {
namespace {

constexpr CUpti_ActivityKind kKind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
constexpr std::size_t kBufferBytes = std::size_t{256} << 10;

// Later versions of the record add fields behind those that are read here.
using Launch = CUpti_ActivityKernel9;

// CUPTI delivers records on a thread of its own, to functions that take no context.
struct Inbox {
  std::mutex mutex;
  std::vector<Launch> launches;
  bool isComplete = true;
} inbox;

void CUPTIAPI lendBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* mostRecords) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBufferBytes));
  *size = *buffer == nullptr ? 0 : kBufferBytes;
  *mostRecords = 0;  // as many as fit
}

void CUPTIAPI takeBuffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                         std::size_t used) {
  const std::scoped_lock lock(inbox.mutex);
  inbox.isComplete &= attempt("--trace", [&] {
    const auto next = GPUCONFORM_CUPTI_FUNCTION(cuptiActivityGetNextRecord);
    for (CUpti_Activity* record = nullptr; next(buffer, used, &record) == CUPTI_SUCCESS;) {
      if (record->kind == kKind) inbox.launches.push_back(*reinterpret_cast<const Launch*>(record));
    }
  });
  std::free(buffer);
}

// Those since the last call, in order; none if some were lost, since a part would pass for the whole.
std::vector<Launch> takeLaunches() {
  std::size_t dropped = 0;
  GPUCONFORM_CUPTI(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  GPUCONFORM_CUPTI(cuptiActivityGetNumDroppedRecords, nullptr, 0, &dropped);
  const std::scoped_lock lock(inbox.mutex);
  std::vector<Launch> launches = std::exchange(inbox.launches, {});
  if (!std::exchange(inbox.isComplete, true) || dropped > 0) throw std::runtime_error("CUPTI lost records");
  std::ranges::sort(launches, {}, [](const Launch& launch) { return std::tuple(launch.correlationId, launch.start); });
  return launches;
}

// The demangler would also take a C function's name, such as "f", for that of a type.
std::string readableName(const char* symbol) {
  if (symbol == nullptr) return "(unnamed)";
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

std::vector<Trace::Kernel> byKernel(const std::vector<Launch>& launches) {
  std::vector<Trace::Kernel> kernels;
  for (const Launch& launch : launches) {
    const std::string name = readableName(launch.name);
    auto kernel = std::ranges::find(kernels, name, &Trace::Kernel::name);
    if (kernel == kernels.end()) kernel = kernels.insert(kernel, {name});
    ++kernel->launches;
    // A kernel that faulted has no end, and one whose counters are read has no times at all.
    if (launch.end > launch.start) kernel->seconds += static_cast<double>(launch.end - launch.start) / 1e9;
  }
  return kernels;
}

class KernelTracer final : public Probe {
 public:
  KernelTracer() {
    GPUCONFORM_CUPTI(cuptiActivityRegisterCallbacks, lendBuffer, takeBuffer);
    GPUCONFORM_CUPTI(cuptiActivityEnable, kKind);
  }
  KernelTracer(const KernelTracer&) = delete;
  KernelTracer& operator=(const KernelTracer&) = delete;

  ~KernelTracer() override {
    attempt("--trace", [] {
      GPUCONFORM_CUPTI(cuptiActivityDisable, kKind);
      takeLaunches();
    });
  }

  // What ran before is the runtime's work, or a search for variants.
  void start() override { isStarted_ = attempt("--trace", takeLaunches); }

  void stop(Trace& trace) override {
    if (isStarted_) attempt("--trace", [&] { trace.kernels = byKernel(takeLaunches()); });
  }

 private:
  bool isStarted_ = false;
};

}  // namespace

std::unique_ptr<Probe> makeKernelTracer() { return std::make_unique<KernelTracer>(); }

}  // namespace gpuconform
