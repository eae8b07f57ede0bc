#include "src/doctor/cuda/attributes.h"

#include <fmt/format.h>

#include <array>

#include "src/doctor/cuda/driver.h"

namespace gpuconform::doctor {
namespace {

// As nvidia-smi prints it and CUDA_VISIBLE_DEVICES takes it.
std::string uuidOf(CUdevice device, bool isMig) {
  CUuuid uuid{};
  GPUCONFORM_CALL(cuDeviceGetUuid_v2, &uuid, device);
  std::string text = isMig ? "MIG" : "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

std::vector<int> peersOf(int ordinal) {
  std::vector<int> peers;
  for (int other = 0; other < countDevices(); ++other) {
    int canAccess = 0;
    if (other != ordinal) {
      GPUCONFORM_CALL(cuDeviceCanAccessPeer, &canAccess, deviceNumbered(ordinal), deviceNumbered(other));
    }
    if (canAccess != 0) peers.push_back(other);
  }
  return peers;
}

const char* nameOfMode(int mode) {
  if (mode == CU_COMPUTEMODE_PROHIBITED) return "prohibited";
  return mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS ? "exclusive_process" : "default";
}

}  // namespace

DeviceAttributes attributesOf(int ordinal) {
  const CUdevice device = deviceNumbered(ordinal);
  const auto get = [&](CUdevice_attribute attribute) {
    int value = 0;
    GPUCONFORM_CALL(cuDeviceGetAttribute, &value, attribute, device);
    return value;
  };
  std::array<char, 256> name{};
  std::size_t memory = 0;
  GPUCONFORM_CALL(cuDeviceGetName, name.data(), name.size(), device);
  GPUCONFORM_CALL(cuDeviceTotalMem, &memory, device);
  return {.name = name.data(),
          .uuid = uuidOf(device, std::string_view(name.data()).find(" MIG ") != std::string_view::npos),
          .pciAddress = pciAddressOf(ordinal),
          .computeCapability = {get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)},
          .multiprocessors = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .clockMhz = get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
          .memoryClockMhz = get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000,
          .memoryBytes = memory,
          .busBits = get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
          .l2Bytes = get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
          .floatsPerDouble = get(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
          .threadsPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .largestBlock = {get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                           get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
          .largestGrid = {get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                          get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
          .sharedBytesPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
          .registersPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
          .hasEcc = get(CU_DEVICE_ATTRIBUTE_ECC_ENABLED) != 0,
          .isIntegrated = get(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0,
          .computeMode = nameOfMode(get(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)),
          .peers = peersOf(ordinal)};
}

std::string pciAddressOf(int ordinal) {
  std::array<char, 32> address{};
  GPUCONFORM_CALL(cuDeviceGetPCIBusId, address.data(), address.size(), deviceNumbered(ordinal));
  return address.data();
}

}  // namespace gpuconform::doctor
