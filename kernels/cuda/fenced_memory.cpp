#include "kernels/cuda/fenced_memory.h"

#include <cuda.h>

#include <algorithm>
#include <bit>

#include "gpuconform/kernels/cuda/status.h"
#include "gpuconform/worker/subjects.h"
#include "src/support/blocks.h"

// The program must start where there is no driver, so it looks these functions up and does not link them.
#define GPUCONFORM_DRIVER(name) driverFunction<decltype(name)>(#name)

namespace gpuconform {
namespace {

template <class Function>
Function* driverFunction(const char* name) {
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr));
  if (function == nullptr) throw Unsupported(std::string("a fence needs ") + name + ", which the driver lacks");
  return reinterpret_cast<Function*>(function);
}

// The runtime's error codes are the driver's.
void checkDriver(CUresult status, std::source_location where = std::source_location::current()) {
  if (status == CUDA_ERROR_NOT_SUPPORTED) throw Unsupported("a fence needs virtual memory, which this GPU lacks");
  check(static_cast<cudaError_t>(status), where);
}

struct Driver {
  decltype(&cuMemGetAllocationGranularity) granularity = GPUCONFORM_DRIVER(cuMemGetAllocationGranularity);
  decltype(&cuMemAddressReserve) reserve = GPUCONFORM_DRIVER(cuMemAddressReserve);
  decltype(&cuMemAddressFree) unreserve = GPUCONFORM_DRIVER(cuMemAddressFree);
  decltype(&cuMemCreate) create = GPUCONFORM_DRIVER(cuMemCreate);
  decltype(&cuMemRelease) release = GPUCONFORM_DRIVER(cuMemRelease);
  decltype(&cuMemMap) map = GPUCONFORM_DRIVER(cuMemMap);
  decltype(&cuMemUnmap) unmap = GPUCONFORM_DRIVER(cuMemUnmap);
  decltype(&cuMemSetAccess) setAccess = GPUCONFORM_DRIVER(cuMemSetAccess);
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

}  // namespace

Device::Block allocateFencedOnGpu(std::size_t bytes) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  check(cudaGetDevice(&properties.location.id));
  std::size_t granule = 0;
  checkDriver(driver().granularity(&granule, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  const std::size_t size = roundUp(bytes, granule);

  CUdeviceptr reserved = 0;
  checkDriver(driver().reserve(&reserved, size + 2 * granule, 0, 0, 0));
  const CUdeviceptr start = reserved + granule;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver deals in integers
  const std::shared_ptr<std::byte> owner(reinterpret_cast<std::byte*>(start), [=](std::byte*) {
    cudaDeviceSynchronize();  // a subject that throws may leave transfers or kernels under way
    driver().unmap(start, size);
    driver().unreserve(reserved, size + 2 * granule);
  });

  CUmemGenericAllocationHandle memory{};
  checkDriver(driver().create(&memory, size, &properties, 0));
  const CUresult mapped = driver().map(start, size, 0, memory, 0);
  driver().release(memory);  // the mapping keeps it alive
  checkDriver(mapped);
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  checkDriver(driver().setAccess(start, size, &access, 1));
  return {owner, size};
}

Device::Block FencedMemory::allocate(std::size_t bytes) {
  constexpr std::size_t kSmallestKept = std::size_t{2} << 20;
  constexpr std::size_t kLargestKept = std::size_t{32} << 20;
  if (bytes > kLargestKept) return allocateFencedOnGpu(bytes);
  const std::size_t rounded = std::bit_ceil(std::max(bytes, kSmallestKept));
  const auto freed = freed_.extract(rounded);
  const Device::Block block = freed ? freed.mapped() : allocateFencedOnGpu(rounded);
  return {{block.start.get(), [=, this](std::byte*) { freed_.emplace(rounded, block); }}, block.size};
}

}  // namespace gpuconform
