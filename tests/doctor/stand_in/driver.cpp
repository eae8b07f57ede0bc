// A CUDA driver whose small, slow GPUs are the host's memory and processor, and which goes wrong on request.

#include <cuda.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <vector>

#include "settings.h"
#include "src/doctor/cuda/patterns.h"

namespace {

using namespace gpuconform::doctor;
using namespace gpuconform::stand_in;

std::map<CUdeviceptr, std::vector<std::uint64_t>> allocations;
CUdevice currentDevice = 0;
int fillKernel = 0;
int compareKernel = 0;

template <class T = std::uint64_t>
T* pointerTo(CUdeviceptr address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool isOnFaultyDevice() { return currentDevice == setting("FAULTY_DEVICE", 0); }

// FAILS=cuInit makes that function return ERROR, and CRASHES=cuInit makes it abort.
CUresult outcomeOf(const std::string& function) {
  if (!isOnFaultyDevice()) return CUDA_SUCCESS;
  if (textSetting("CRASHES") == function) std::abort();
  return textSetting("FAILS") == function ? static_cast<CUresult>(setting("ERROR", CUDA_ERROR_UNKNOWN)) : CUDA_SUCCESS;
}

// GARBLES names a copy that gets one bit wrong.
CUresult copy(const std::string& function, void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
  if (isOnFaultyDevice() && textSetting("GARBLES") == function) *static_cast<char*>(to) ^= 1;
  return outcomeOf(function);
}

std::size_t freeBytes() {
  std::size_t free = kMemoryBytes - takenBytes();
  for (const auto& [address, words] : allocations) free -= words.size() * sizeof(std::uint64_t);
  return free;
}

// STUCK_BIT is a bit that always reads 1, in STUCK_WORDS words from word 1000 of the tenth live allocation. Only the
// soak holds that many.
void damageMemory() {
  static CUdeviceptr damaged = 0;
  if (damaged == 0 && allocations.size() >= 10) damaged = std::next(allocations.begin(), 9)->first;
  if (damaged == 0 || !isOnFaultyDevice() || textSetting("STUCK_BIT").empty()) return;
  const std::uint64_t bit = std::uint64_t{1} << setting("STUCK_BIT", 0);
  for (auto i = setting("STUCK_WORDS", 1); i-- > 0;) pointerTo(damaged)[1000 + i] |= bit;
}

void compare(const PatternJob& job) {
  if (setting("BLIND", 0) != 0) return;
  auto* counts = pointerTo<MismatchCounts>(job.logAddress);
  auto* log = pointerTo<Mismatch>(job.logAddress + sizeof(MismatchCounts));
  for (std::uint32_t i = 0; i < job.words; ++i) {
    const Mismatch word{job.address + i * sizeof(std::uint64_t), job.pattern.word(i), pointerTo(job.address)[i]};
    if (word.actual == word.expected) continue;
    counts->bits += std::popcount(word.actual ^ word.expected);
    if (const auto slot = counts->words++; slot < job.logCapacity) log[slot] = word;
  }
}

int visibleGpus() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) return installedGpus();
  return std::ranges::count_if(std::string(visible), [](char id) { return id >= '0' && id < '0' + installedGpus(); });
}

template <class T, class Value>
CUresult answer(T* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are cuda.h's

CUresult cuGetErrorName(CUresult /*error*/, const char** name) { return answer(name, nullptr); }
CUresult cuDriverGetVersion(int* version) { return answer(version, CUDA_VERSION + setting("NEWER_BY", 0)); }
CUresult cuInit(unsigned /*flags*/) { return visibleGpus() == 0 ? CUDA_ERROR_NO_DEVICE : outcomeOf("cuInit"); }
CUresult cuDeviceGetCount(int* count) { return answer(count, visibleGpus()); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(device, ordinal); }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) { return answer(bytes, kMemoryBytes); }
CUresult cuDeviceCanAccessPeer(int* can, CUdevice /*device*/, CUdevice /*peer*/) { return answer(can, 1); }
CUresult cuCtxEnablePeerAccess(CUcontext /*peer*/, unsigned /*flags*/) { return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext /*context*/) { return CUDA_SUCCESS; }
CUresult cuCtxGetDevice(CUdevice* device) { return answer(device, currentDevice); }
CUresult cuCtxSynchronize() { return outcomeOf("cuCtxSynchronize"); }
CUresult cuModuleLoadData(CUmodule* /*module*/, const void* /*image*/) { return outcomeOf("cuModuleLoadData"); }

CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
  std::snprintf(name, length, "Stand-in");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* address, int length, CUdevice device) {
  std::snprintf(address, length, "0000:%02x:00.0", device + 1);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice /*device*/) {
  for (int i = 0; i < 16; ++i) uuid->bytes[i] = static_cast<char>(0x11 * i);
  return CUDA_SUCCESS;
}

// Clocks this low give peaks that the host reaches, however busy it is.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  const std::map<CUdevice_attribute, long long> attributes = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 6},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1000},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, setting("BUS_BITS", 8)},
      {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 64}};
  return answer(value, attributes.contains(attribute) ? attributes.at(attribute) : 0);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* /*context*/, CUdevice device) {
  currentDevice = device;
  return freeBytes() == 0 ? CUDA_ERROR_OUT_OF_MEMORY : outcomeOf("cuDevicePrimaryCtxRetain");
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = freeBytes();
  return answer(total, kMemoryBytes);
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  if (bytes > freeBytes()) return CUDA_ERROR_OUT_OF_MEMORY;
  std::vector<std::uint64_t> words(bytes / sizeof(std::uint64_t));
  *address = reinterpret_cast<CUdeviceptr>(words.data());
  allocations[*address] = std::move(words);
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  return allocations.erase(address) == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
  return copy("cuMemcpyHtoD", pointerTo(to), from, bytes);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) {
  return copy("cuMemcpyDtoH", to, pointerTo(from), bytes);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  return copy("cuMemcpyDtoD", pointerTo(to), pointerTo(from), bytes);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext /*ofTo*/, CUdeviceptr from, CUcontext /*ofFrom*/, std::size_t bytes) {
  return copy("cuMemcpyPeer", pointerTo(to), pointerTo(from), bytes);
}

CUresult cuModuleGetFunction(CUfunction* kernel, CUmodule /*module*/, const char* name) {
  return answer(kernel, reinterpret_cast<CUfunction>(std::strcmp(name, "fill") == 0 ? &fillKernel : &compareKernel));
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned /*gridX*/, unsigned /*gridY*/, unsigned /*gridZ*/,
                        unsigned /*blockX*/, unsigned /*blockY*/, unsigned /*blockZ*/, unsigned /*sharedBytes*/,
                        CUstream /*stream*/, void** arguments, void** /*extra*/) {
  const PatternJob& job = *static_cast<PatternJob*>(arguments[0]);
  if (kernel == reinterpret_cast<CUfunction>(&fillKernel)) {
    for (std::uint32_t i = 0; i < job.words; ++i) pointerTo(job.address)[i] = job.pattern.word(i);
  } else {
    damageMemory();
    compare(job);
  }
  return outcomeOf("cuLaunchKernel");
}

// NOLINTEND(readability-identifier-naming)
