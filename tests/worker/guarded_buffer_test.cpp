#include "src/worker/guarded_buffer.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "gpuconform/ops/array.h"

namespace gpuconform {
namespace {

using Content = GuardedBuffer::Content;

// As a GPU, it has staging memory, and does its work only when it is waited for.
class LateDevice final : public Device {
 public:
  explicit LateDevice(bool copiesAnywhere) : copiesAnywhere_(copiesAnywhere) {}

  [[nodiscard]] bool isGpu() const override { return true; }
  DeviceFacts open(int /*ordinal*/) override { return {}; }
  Block allocate(std::size_t bytes) override { return host_->allocate(bytes); }
  Block allocateFenced(std::size_t bytes) override { return host_->allocateFenced(bytes); }
  std::span<std::byte> staging() override { return staging_; }
  [[nodiscard]] bool copiesAnywhere() const override { return copiesAnywhere_; }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override {
    EXPECT_TRUE(copiesAnywhere_ || isStaged(to, bytes) || isStaged(from, bytes));
    work_.emplace_back([=] { std::memcpy(to, from, bytes); });
  }
  void fill(std::byte* place, unsigned char value, std::size_t bytes) override {
    work_.emplace_back([=] { std::memset(place, value, bytes); });
  }
  void synchronize() override {
    for (const auto& step : std::exchange(work_, {})) step();
  }

  [[nodiscard]] std::size_t stepsWaiting() const { return work_.size(); }

 private:
  [[nodiscard]] bool isStaged(const std::byte* place, std::size_t bytes) const {
    return !std::less()(place, staging_.data()) && !std::less()(staging_.data() + staging_.size(), place + bytes);
  }

  bool copiesAnywhere_;
  std::unique_ptr<Device> host_ = hostDevice();
  std::vector<std::byte> staging_ = std::vector<std::byte>(400'004);
  std::vector<std::function<void()>> work_;
};

// Whether the device copies anywhere, the number of floats, and the fence.
class Buffer : public ::testing::TestWithParam<std::tuple<bool, Index, Fence>> {
 protected:
  Buffer() { std::iota(image.begin(), image.end(), 1.0F); }

  GuardedBuffer make(bool isOutput, Content content = Content::kImage) {
    return {transfers, "x", std::as_writable_bytes(std::span(image)), isOutput, Precision::kFloat, fence, content};
  }

  std::span<float> onDevice(const GuardedBuffer& buffer) {
    transfers.flush();
    return {reinterpret_cast<float*>(buffer.data()), image.size()};
  }

  std::string outcome(GuardedBuffer& buffer) {
    buffer.finish();
    transfers.flush();
    return buffer.violation().value_or(Violation{"", "intact"}).reason;
  }

  LateDevice device{std::get<0>(GetParam())};
  Index count = std::get<1>(GetParam());
  Fence fence = std::get<2>(GetParam());
  Transfers transfers{device};
  std::vector<float> image = std::vector<float>(count);
};

// On both sides of Transfers::kSmallBytes, and beyond the staging memory.
INSTANTIATE_TEST_SUITE_P(Guarded, Buffer,
                         ::testing::Combine(::testing::Bool(), ::testing::Values(1, 16'384, 16'385, 300'001),
                                            ::testing::Values(Fence::kNone, Fence::kStart, Fence::kEnd)));

TEST_P(Buffer, HoldsAnInputToItsImage) {
  GuardedBuffer buffer = make(false);
  EXPECT_TRUE(std::ranges::equal(onDevice(buffer), image));
  EXPECT_EQ(outcome(buffer), "intact");

  buffer.data()[4 * count - 1] ^= std::byte{1};
  EXPECT_EQ(outcome(buffer), "input x was changed, at byte " + std::to_string(4 * count - 1));
  buffer.reset();
  EXPECT_EQ(outcome(buffer), "intact");
}

TEST_P(Buffer, PoisonsAnOutputForEachRunAndBringsItBack) {
  GuardedBuffer buffer = make(true, Content::kPoison);
  for (const float value : {5.0F, 7.0F}) {
    const std::span<float> values = onDevice(buffer);
    EXPECT_EQ(Array(Precision::kFloat, Layout::rowMajor({count}), buffer.data()).countPoison(0, count), count);
    std::ranges::fill(values, value);
    EXPECT_EQ(outcome(buffer), "intact");
    EXPECT_EQ(std::ranges::count(image, value), count);
    buffer.reset();
  }
  transfers.flush();
}

TEST_P(Buffer, SeesAWriteToEitherGuard) {
  GuardedBuffer buffer = make(true);
  if (fence != Fence::kStart) {
    onDevice(buffer).data()[-2] = 0;
    EXPECT_EQ(outcome(buffer), "memory was written 8 bytes before x");
    buffer.reset();
  }
  if (fence != Fence::kEnd) {
    onDevice(buffer).data()[count + 1023] = 0;
    EXPECT_EQ(outcome(buffer), "memory was written at byte 4092 past the end of x");
  }
  transfers.flush();
}

TEST_P(Buffer, GivesScratchMemoryOfOnesWithoutAFlush) {
  GuardedBuffer scratch(transfers, 4 * count);
  device.synchronize();
  EXPECT_EQ(std::count(scratch.data(), scratch.data() + 4 * count, std::byte{0xFF}), 4 * count);
  EXPECT_EQ(outcome(scratch), "intact");
}

TEST(SmallBuffer, MovesWithItsGuardsInOneCopy) {
  LateDevice device(true);
  Transfers transfers(device);
  std::vector<std::byte> image(1004);
  GuardedBuffer buffer(transfers, "x", image, true, Precision::kFloat, Fence::kNone);
  EXPECT_EQ(device.stepsWaiting(), 1);
  buffer.finish();
  EXPECT_EQ(device.stepsWaiting(), 2);
}

TEST(SmallBuffer, SharesNoCopyWithItsNeighbour) {
  LateDevice device(true);
  Transfers transfers(device);
  std::vector<std::byte> memory(512);
  transfers.together([&] {
    transfers.together([&] { transfers.fill(std::span(memory).first(256), 1); });
    transfers.together([&] { transfers.fill(std::span(memory).last(256), 2); });
  });
  EXPECT_EQ(device.stepsWaiting(), 2);
}

}  // namespace
}  // namespace gpuconform
