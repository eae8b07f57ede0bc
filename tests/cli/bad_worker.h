#pragma once

#include "gpuconform/worker/device.h"
#include "gpuconform/worker/subjects.h"

// What the workers with planted faults share.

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

 private:
  std::unique_ptr<Device> host_ = hostDevice();
  std::vector<std::byte> staging_ = std::vector<std::byte>(50'000);  // so that buffers move in several pieces
};

inline void touch(const volatile float* place) { [[maybe_unused]] const float value = *place; }

}  // namespace gpuconform
