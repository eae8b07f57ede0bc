#include "src/worker/run_guarded.h"

#include <fmt/format.h>

namespace gpuconform {

using protocol::Json;

GuardedOperands::GuardedOperands(Device& device, Case anyCase, Json operands, std::span<std::byte> memory)
    : transfers_(device),
      case_(std::move(anyCase)),
      op_(*partOf<Op>(case_)),
      operands_(std::move(operands)),
      memory_(memory) {
  frame_.allocateWorkspace = [this](std::size_t bytes) { return buffers_.emplace_back(transfers_, bytes).data(); };
  for (const Json& operand : operands_) frame_.operands.push_back(place(operand, &operand == &operands_.back()));
  lasting_ = buffers_.size();
}

Json GuardedOperands::run(const Subjects::Runnable& runnable, const Watch& watch) {
  if (std::exchange(isUsed_, true)) {
    for (GuardedBuffer& buffer : buffers_) buffer.reset();
  }
  entries_ = 0;
  transfers_.flush();  // the subject may use any stream
  const auto call = [&] {
    runnable.run(case_, frame_);
    transfers_.flush();
  };
  watch ? watch(call) : call();
  Json reply = finish();
  while (buffers_.size() > lasting_) buffers_.pop_back();
  return reply;
}

Json GuardedOperands::finish() {
  for (GuardedBuffer& buffer : buffers_) buffer.finish();
  transfers_.flush();
  for (const GuardedBuffer& buffer : buffers_) {
    if (const auto& violation = buffer.violation()) {
      return {{"status", "fail"}, {"reason", violation->reason}, {"cause", violation->cause}};
    }
  }
  return {{"status", "ok"}, {"entries", entries_}};
}

DeviceOperand GuardedOperands::place(const Json& operand, bool isOutput) {
  if (!operand.contains("indptr")) {
    const Content content = operand.value("poisoned", false) ? Content::kPoison : Content::kImage;
    std::byte* storage = values(operand, operand.at("size"), isOutput, content);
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
    matrix.data = values(operand, matrix.entries, false, Content::kImage);
  }
  return matrix;
}

CsrEntries<void> GuardedOperands::allocateEntries(const Json& operand, Index count) {
  if (count < 0 || count > operand.at("entries")) {
    throw std::runtime_error(fmt::format("the result is to have {} entries, which this product cannot", count));
  }
  entries_ = count;
  return {indices(operand, "indices", count, true), values(operand, count, true, Content::kPoison)};
}

std::byte* GuardedOperands::values(const Json& operand, Index count, bool isOutput, Content content) {
  const auto image = memory_.subspan(operand.at("data"), count * formatOf(op_.precision).bytes);
  return buffers_.emplace_back(transfers_, operand.at("name"), image, isOutput, op_.precision, op_.fence, content)
      .data();
}

CsrIndex* GuardedOperands::indices(const Json& operand, const char* part, Index count, bool isOutput) {
  const auto image = memory_.subspan(operand.at(part), count * sizeof(CsrIndex));
  const std::string name = fmt::format("{}.{}", operand.at("name").get<std::string>(), part);
  const Content content = isOutput ? Content::kAllOnes : Content::kImage;
  return reinterpret_cast<CsrIndex*>(
      buffers_.emplace_back(transfers_, name, image, isOutput, Precision::kFloat, op_.fence, content).data());
}

}  // namespace gpuconform
