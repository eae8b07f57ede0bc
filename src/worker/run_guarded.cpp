#include "src/worker/run_guarded.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/tensor/fingerprint.h"

namespace gpuconform {

using protocol::Json;

template <class... Arguments>
std::byte* GuardedOperands::addBuffer(Arguments... arguments) {
  std::byte* data = buffers_.emplace_back(transfers_, std::move(arguments)...).data();
  if (frame_.stream != transfers_.device().stream()) transfers_.device().awaitTransfers();
  return data;
}

GuardedOperands::GuardedOperands(Device& device, Case anyCase, Json operands, std::span<std::byte> memory)
    : transfers_(device),
      case_(std::move(anyCase)),
      fence_(partOf<Op>(case_)->fence),
      specifications_(operandsOf(case_)),
      places_(std::move(operands)),
      memory_(memory) {
  frame_.stream = device.stream();
  frame_.allocateWorkspace = [this](std::size_t bytes) { return addBuffer(bytes, stresses_); };
  transfers_.together([this] {
    for (std::size_t i = 0; i < specifications_.size(); ++i) {
      DeviceOperand& operand = frame_.operands.emplace_back(upload(specifications_[i], places_.at(i)));
      operand.name = specifications_[i].name;
      operand.precision = specifications_[i].precision;
    }
  });
  if (!outputOf(specifications_).sparsity && buffers_.back().keepOnDevice()) keptOutput_ = &buffers_.back();
  lasting_ = buffers_.size();
}

Json GuardedOperands::run(const Subjects::Runnable& runnable, const Watch& watch, Stresses stresses,
                          std::optional<std::uint64_t> ofLastOutput) {
  if (std::exchange(isUsed_, true))
    transfers_.together([this] { std::ranges::for_each(buffers_, &GuardedBuffer::reset); });
  entries_ = 0;
  stresses_ = stresses;
  frame_.isWorkspaceTight = stresses.has(Stress::kTightWorkspace);
  const bool keepsToStream = runnable.traits.takesStream || frame_.stream != nullptr;
  if (keepsToStream && stresses.empty() && !watch) {
    runnable.run(case_, frame_);  // in order with the transfers, which saves two waits for the device
  } else {
    transfers_.flush();
    watch ? watch([&] { call(runnable); }) : call(runnable);
  }
  Json reply = finish(keptOutput_ != nullptr ? ofLastOutput : std::nullopt);
  while (buffers_.size() > lasting_) buffers_.pop_back();
  return reply;
}

void GuardedOperands::saveOutput() {
  const GuardedBuffer& output = buffers_.back();
  if (keptOutput_ == nullptr && output.startsFromImage())
    savedOutput_.assign(output.image().begin(), output.image().end());
}

void GuardedOperands::restoreOutput() { std::ranges::copy(savedOutput_, buffers_.back().image().begin()); }

std::uint64_t GuardedOperands::fingerprintOfOutput() const {
  return ofSameOutput_ ? *ofSameOutput_ : fingerprint(buffers_.back().image());
}

// Waits for the whole device, since the subject may use any stream.
void GuardedOperands::call(const Subjects::Runnable& runnable) {
  if (stresses_.empty()) {
    runnable.run(case_, frame_);
  } else {
    StressedCall stressed{stresses_, {}, [&](void* stream) {
                            void* usual = std::exchange(frame_.stream, stream);
                            runnable.run(case_, frame_);
                            frame_.stream = usual;
                          }};
    for (const GuardedBuffer& buffer : buffers_) stressed.operands.push_back(buffer.payload());
    transfers_.device().runUnderStress(stressed);
  }
  transfers_.flush();
}

Json GuardedOperands::finish(std::optional<std::uint64_t> ofLastOutput) {
  transfers_.together([&] {
    for (GuardedBuffer& buffer : buffers_) buffer.finish(ofLastOutput);
  });
  transfers_.flush();
  bool isSame = ofLastOutput.has_value();
  for (GuardedBuffer& buffer : buffers_) {
    if (!buffer.followUp()) continue;
    transfers_.flush();
    if (&buffer == keptOutput_) isSame = false;
  }
  for (const GuardedBuffer& buffer : buffers_) {
    if (const auto& violation = buffer.violation()) {
      return {{"status", "fail"}, {"reason", violation->reason}, {"cause", violation->cause}};
    }
  }
  Json reply = {{"status", "ok"}, {"entries", entries_}};
  if (keptOutput_ != nullptr) reply["kept"] = true;
  if (isSame) reply["same"] = true;
  ofSameOutput_ = isSame ? ofLastOutput : std::nullopt;
  return reply;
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
  return addBuffer(name, image, operand.isWritten(), operand.precision, fence_, content);
}

CsrIndex* GuardedOperands::indices(const Operand& operand, const Json& place, const char* part, Index count) {
  const auto image = memory_.subspan(place.at(part), count * sizeof(CsrIndex));
  const std::string name = fmt::format("{}.{}", operand.name, part);
  const Content content = operand.isWritten() ? Content::kAllOnes : Content::kImage;
  return reinterpret_cast<CsrIndex*>(
      addBuffer(name, image, operand.isWritten(), kPrecisionOf<CsrIndex>, fence_, content));
}

}  // namespace gpuconform
