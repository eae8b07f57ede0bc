#pragma once

#include <cstdlib>
#include <cstring>

#include "gpuconform/worker/device.h"
#include "gpuconform/worker/subjects.h"

// What the workers with planted faults share.
#include "src/support/hash.h"

namespace gpuconform {

using GemmCall = Call<Gemm, float>;

/// With the first `terms` of each sum.
inline void multiply(const GemmCall& call, Index terms) {
  const Gemm& op = call.op;
  if (op.batch > 1) throw Unsupported("no batches");
  const Index lda = op.lda(), ldb = op.ldb();
  const bool turnsA = op.transposesA(), turnsB = op.transposesB();
  for (Index i = 0; i < op.m; ++i) {
    for (Index j = 0; j < op.n; ++j) {
      float sum = 0;
      for (Index l = 0; l < terms && op.alpha != 0; ++l) {
        sum += call.a[turnsA ? l + i * lda : i + l * lda] * call.b[turnsB ? j + l * ldb : l + j * ldb];
      }
      float& result = call.c[i + j * op.ldc()];
      result = call.alpha() * sum + (op.beta == 0 ? 0 : call.beta() * result);
    }
  }
}

inline int openedDevice = 0;

class PaperGpu final : public Device {
 public:
  [[nodiscard]] bool isGpu() const override { return true; }
  [[nodiscard]] int count() const override { return 3; }

  DeviceFacts open(int ordinal) override {
    openedDevice = ordinal;
    return {{"name", "Paper GPU"}};
  }

  Block allocate(std::size_t bytes) override { return host_->allocate(bytes); }
  Block allocateFenced(std::size_t bytes) override { return host_->allocateFenced(bytes); }
  std::span<std::byte> staging() override { return staging_; }
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override { host_->copy(to, from, bytes); }
  void fill(std::byte* place, unsigned char value, std::size_t bytes) override { host_->fill(place, value, bytes); }
  void synchronize() override {}

  // With PAPER_HASHES=right it takes fingerprints too, and with any other value it only claims to.
  [[nodiscard]] bool canHash() const override { return hashes_ != nullptr; }
  [[nodiscard]] bool copiesAnywhere() const override { return canHash(); }
  void addUpHashes(std::span<const std::byte> onDevice, std::span<std::uint64_t> sums) override {
    if (std::string_view(hashes_) != "right") return;
    for (std::size_t i = 0; i < onDevice.size() / 8; ++i) {
      std::uint64_t word = 0;
      std::memcpy(&word, &onDevice[i * 8], 8);
      sums[i % sums.size()] += hashOf(word, i);
    }
  }

 private:
  const char* hashes_ = std::getenv("PAPER_HASHES");
  std::unique_ptr<Device> host_ = hostDevice();
  std::vector<std::byte> staging_ = std::vector<std::byte>(50'000);  // so that buffers move in several pieces
};

inline void touch(const volatile float* place) { [[maybe_unused]] const float value = *place; }

}  // namespace gpuconform
