#include "src/worker/run_guarded.h"

#include <fmt/format.h>

namespace gpuconform {

using protocol::Json;

GuardedOperands::GuardedOperands(Device& device, Case anyCase, Json operands, std::span<std::byte> memory)
    : transfers_(device),
      case_(std::move(anyCase)),
      fence_(partOf<Op>(case_)->fence),
      specifications_(operandsOf(case_)),
      places_(std::move(operands)),
      memory_(memory) {
  frame_.allocateWorkspace = [this](std::size_t bytes) { return buffers_.emplace_back(transfers_, bytes).data(); };
  for (std::size_t i = 0; i < specifications_.size(); ++i) {
    DeviceOperand& operand = frame_.operands.emplace_back(upload(specifications_[i], places_.at(i)));
    operand.name = specifications_[i].name;
    operand.precision = specifications_[i].precision;
  }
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

DeviceOperand GuardedOperands::upload(const Operand& operand, const Json& place) {
  if (!operand.sparsity) {
    const Content content = place.value("poisoned", false) ? Content::kPoison : Content::kImage;
    std::byte* storage = values(operand, place, place.at("size"), content);
    return {storage + place.at("offset").get<Index>() * formatOf(operand.precision).bytes};
  }
  DeviceOperand matrix;
  matrix.rows = place.at("shape").at(0);
  matrix.columns = place.at("shape").at(1);
  matrix.indptr = indices(operand, place, "indptr", matrix.rows + 1);
  if (operand.isWritten()) {
    matrix.allocateEntries = [this, &operand, &place](Index count) { return allocateEntries(operand, place, count); };
  } else {
    matrix.entries = place.at("entries");
    matrix.indices = indices(operand, place, "indices", matrix.entries);
    matrix.data = values(operand, place, matrix.entries, Content::kImage);
  }
  return matrix;
}

CsrEntries<void> GuardedOperands::allocateEntries(const Operand& operand, const Json& place, Index count) {
  if (count < 0 || count > place.at("entries")) {
    throw std::runtime_error(fmt::format("the result is to have {} entries, which this product cannot", count));
  }
  entries_ = count;
  return {indices(operand, place, "indices", count), values(operand, place, count, Content::kPoison)};
}

std::byte* GuardedOperands::values(const Operand& operand, const Json& place, Index count, Content content) {
  const auto image = memory_.subspan(place.at("data"), count * formatOf(operand.precision).bytes);
  const std::string name(operand.name);
  return buffers_.emplace_back(transfers_, name, image, operand.isWritten(), operand.precision, fence_, content).data();
}

CsrIndex* GuardedOperands::indices(const Operand& operand, const Json& place, const char* part, Index count) {
  const auto image = memory_.subspan(place.at(part), count * sizeof(CsrIndex));
  const std::string name = fmt::format("{}.{}", operand.name, part);
  const Content content = operand.isWritten() ? Content::kAllOnes : Content::kImage;
  return reinterpret_cast<CsrIndex*>(
      buffers_.emplace_back(transfers_, name, image, operand.isWritten(), kPrecisionOf<CsrIndex>, fence_, content)
          .data());
}

}  // namespace gpuconform
