#include "gpuconform/worker/run_guarded.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "gpuconform/ops/array.h"
#include "gpuconform/worker/guarded_buffer.h"

namespace gpuconform {
namespace {

using protocol::Json;

class Run {
 public:
  Run(Device& device, const Op& op, std::span<std::byte> memory) : transfers_(device), op_(op), memory_(memory) {}

  DeviceOperand place(const Json& operand, bool isOutput) {
    if (!operand.contains("indptr")) {
      std::byte* storage = values(operand, operand.at("size"), isOutput);
      return {storage + operand.at("offset").get<Index>() * formatOf(op_.precision).bytes};
    }
    DeviceOperand matrix;
    matrix.rows = operand.at("shape").at(0);
    matrix.columns = operand.at("shape").at(1);
    matrix.indptr = indices(operand, "indptr", matrix.rows + 1, isOutput);
    if (isOutput) {
      matrix.allocateEntries = [this, &operand](Index count) { return allocateEntries(operand, count); };
    } else {
      matrix.entries = operand.at("entries");
      matrix.indices = indices(operand, "indices", matrix.entries, false);
      matrix.data = values(operand, matrix.entries, false);
    }
    return matrix;
  }

  void* workspace(std::size_t bytes) { return buffers_.emplace_back(transfers_, bytes).data(); }

  void awaitDevice() { transfers_.flush(); }

  Json finish() {
    for (GuardedBuffer& buffer : buffers_) buffer.finish();
    awaitDevice();
    for (const GuardedBuffer& buffer : buffers_) {
      if (const auto& violation = buffer.violation()) {
        return {{"status", "fail"}, {"reason", violation->reason}, {"cause", violation->cause}};
      }
    }
    return {{"status", "ok"}, {"entries", entries_}};
  }

 private:
  CsrEntries<void> allocateEntries(const Json& operand, Index count) {
    if (count < 0 || count > operand.at("entries")) {
      throw std::runtime_error(fmt::format("the result is to have {} entries, which this product cannot", count));
    }
    entries_ = count;
    Array(op_.precision, Layout::rowMajor({count}), &memory_[operand.at("data")]).poison();
    return {indices(operand, "indices", count, true), values(operand, count, true)};
  }

  std::byte* values(const Json& operand, Index count, bool isOutput) {
    const auto image = memory_.subspan(operand.at("data"), count * formatOf(op_.precision).bytes);
    return buffers_.emplace_back(transfers_, operand.at("name"), image, isOutput, op_.precision, op_.fence).data();
  }

  CsrIndex* indices(const Json& operand, const char* part, Index count, bool isOutput) {
    const auto image = memory_.subspan(operand.at(part), count * sizeof(CsrIndex));
    if (isOutput) std::ranges::fill(image, std::byte{0xFF});
    const std::string name = fmt::format("{}.{}", operand.at("name").get<std::string>(), part);
    return reinterpret_cast<CsrIndex*>(
        buffers_.emplace_back(transfers_, name, image, isOutput, Precision::kFloat, op_.fence).data());
  }

  Transfers transfers_;
  const Op& op_;
  std::span<std::byte> memory_;
  std::deque<GuardedBuffer> buffers_;
  Index entries_ = 0;
};

template <class Work>
Trace watch(std::span<const std::unique_ptr<Probe>> probes, Work work) {
  Trace trace;
  std::exception_ptr failure;
  for (const auto& probe : probes) probe->start();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  for (const auto& probe : probes) probe->stop(trace);
  if (failure) std::rethrow_exception(failure);
  return trace;
}

}  // namespace

Json runGuarded(Device& device, const Subjects::Runnable& runnable, const Case& anyCase, const Json& operands,
                std::span<std::byte> memory, std::span<const std::unique_ptr<Probe>> probes) {
  Run run(device, *partOf<Op>(anyCase), memory);
  CallFrame frame{{}, [&](std::size_t bytes) { return run.workspace(bytes); }};
  for (const Json& operand : operands) frame.operands.push_back(run.place(operand, &operand == &operands.back()));
  // The subject may use any stream.
  run.awaitDevice();
  const Trace trace = watch(probes, [&] {
    runnable.run(anyCase, frame);
    run.awaitDevice();
  });
  return protocol::withTrace(run.finish(), trace);
}

}  // namespace gpuconform
