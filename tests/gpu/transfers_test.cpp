// The kernels that move and hash operands, at every alignment. A wrong fingerprint would only make a run slow.

#include "src/worker/transfers.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "gpuconform/kernels/cuda/cuda_device.h"
#include "src/support/hash.h"
#include "src/tensor/fingerprint.h"

namespace gpuconform {
namespace {

// Whether in a lane.
class OnGpu : public ::testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    try {
      device->open(0);
    } catch (const DeviceAbsent& absent) {
      if (std::getenv("GPUCONFORM_REQUIRE_GPU") != nullptr) throw;
      GTEST_SKIP() << absent.what();
    }
    ASSERT_TRUE(device->canHash());
  }

  static std::vector<std::byte> randomBytes(std::size_t count) {
    std::vector<std::byte> bytes(count);
    for (std::size_t i = 0; i < count; ++i) bytes[i] = static_cast<std::byte>(hashOf(count, i));
    return bytes;
  }

  std::unique_ptr<Device> device = GetParam() ? cudaDevice()->lane() : cudaDevice();
  Transfers transfers{*device};
};

INSTANTIATE_TEST_SUITE_P(Transfers, OnGpu, ::testing::Bool());

TEST_P(OnGpu, SmallCopiesMoveTheirBytesAndNoOthers) {
  constexpr std::size_t kMargin = 32;
  for (const std::size_t size : {1, 15, 16, 17, 4099, 65'536}) {
    for (std::size_t offset = 0; offset <= 16; ++offset) {
      const std::vector<std::byte> bytes = randomBytes(size);
      const Device::Block block = device->allocate(size + kMargin);
      const std::span whole(block.start.get(), block.size);
      std::vector<std::byte> found(whole.size());
      transfers.fill(whole, 0);
      transfers.write(whole.subspan(offset, size), bytes.data());
      transfers.read(whole, found.data());
      transfers.flush();
      std::vector<std::byte> expected(whole.size());
      std::ranges::copy(bytes, &expected[offset]);
      ASSERT_EQ(found, expected) << size << " bytes at " << offset;
    }
  }
}

TEST_P(OnGpu, AFingerprintIsThatOfTheHost) {
  for (const std::size_t size : {65'537, 65'544, 3'000'006}) {
    for (const std::size_t offset : {0, 1, 2, 4, 8}) {
      const std::vector<std::byte> bytes = randomBytes(size);
      const Device::Block block = device->allocate(offset + size);
      const std::span place(block.start.get() + offset, size);
      std::uint64_t found = 0;
      transfers.write(place, bytes.data());
      transfers.fingerprint(place, [&](std::uint64_t ofDevice) { found = ofDevice; });
      transfers.flush();
      ASSERT_EQ(found, fingerprint(bytes)) << size << " bytes at " << offset;
    }
  }
}

}  // namespace
}  // namespace gpuconform
