#include "gpuconform/worker/guarded_buffer.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/array.h"
#include "gpuconform/worker/call.h"

namespace gpuconform {
namespace {

constexpr std::size_t kGuardBytes = 4096;

std::span<std::byte> guardOf(Precision precision) {
  const auto poisoned = [](Precision of) {
    Array guard(of, Layout::rowMajor({static_cast<Index>(kGuardBytes) / formatOf(of).bytes}));
    guard.poison();
    return guard;
  };
  static const std::array guards = {poisoned(Precision::kFloat), poisoned(Precision::kDouble)};
  return guards[static_cast<int>(precision)].bytes();
}

}  // namespace

std::size_t alignmentOf(const Op& op, const Operand& operand) {
  const Index elements =
      op.fence == Fence::kEnd ? operand.layout.span() - operand.layout.offset : operand.layout.offset;
  const auto bytes = static_cast<std::size_t>(elements * formatOf(op.precision).bytes) | 256;
  return bytes & -bytes;
}

GuardedBuffer::GuardedBuffer(Transfers& transfers, std::string name, std::span<std::byte> image, bool isOutput,
                             Precision poison, Fence fence)
    : transfers_(transfers), name_(std::move(name)), isOutput_(isOutput) {
  allocate(image.size(), poison, fence);
  parts_[1].image = image;
  transfer(&Transfers::upload, &GuardedBuffer::stage);
}

GuardedBuffer::GuardedBuffer(Transfers& transfers, std::size_t bytes)
    : transfers_(transfers), name_("the workspace"), isOutput_(true) {
  allocate(bytes, Precision::kFloat, Fence::kNone);
  transfers_.device().fill(data(), 0xFF, bytes);
  transfer(&Transfers::upload, &GuardedBuffer::stage);
}

void GuardedBuffer::finish() { transfer(&Transfers::download, &GuardedBuffer::inspect); }

void GuardedBuffer::allocate(std::size_t bytes, Precision poison, Fence fence) {
  const auto front = guardOf(poison).first(fence == Fence::kStart ? 0 : kGuardBytes);
  const auto back = guardOf(poison).first(fence == Fence::kEnd ? 0 : kGuardBytes);
  const std::size_t total = front.size() + bytes + back.size();
  block_ = fence == Fence::kNone ? transfers_.device().allocate(total) : transfers_.device().allocateFenced(total);
  std::byte* payload = block_.start.get() + (fence == Fence::kEnd ? block_.size - bytes : front.size());
  parts_ = {{{payload - front.size(), front}, {payload, {}}, {payload + bytes, back}}};
}

// Parts that touch move together: for a small buffer, that is one copy.
void GuardedBuffer::transfer(void (Transfers::*direction)(std::span<std::byte>, const Transfers::Piece&),
                             Exchange exchange) {
  const auto endOf = [](const Part& part) { return part.place + part.image.size(); };
  const auto onPiece = [=, this](std::byte* place, std::span<std::byte> staged) {
    for (const Part& part : parts_) {
      const std::byte* from = std::max(place, part.place);
      const std::byte* to = std::min(place + staged.size(), endOf(part));
      if (from < to) (this->*exchange)(part, from - part.place, staged.subspan(from - place, to - from));
    }
  };
  const bool hasHole = endOf(parts_[1]) != parts_[2].place;
  (transfers_.*direction)({parts_[0].place, endOf(parts_[hasHole ? 0 : 2])}, onPiece);
  if (hasHole) (transfers_.*direction)({parts_[2].place, endOf(parts_[2])}, onPiece);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is an Exchange
void GuardedBuffer::stage(const Part& part, std::size_t offset, std::span<std::byte> staged) {
  copyBytes(part.image.subspan(offset, staged.size()), staged.data());
}

void GuardedBuffer::inspect(const Part& part, std::size_t offset, std::span<std::byte> staged) {
  std::byte* image = &part.image[offset];
  const bool isPayload = &part == &parts_[1];
  if (isPayload && isOutput_) return copyBytes(staged, image);
  if (violation_ || sameBytes(staged, image)) return;
  const std::size_t at = offset + (std::mismatch(staged.begin(), staged.end(), image).first - staged.begin());
  if (isPayload) {
    violation_ = {"input_changed", fmt::format("input {} was changed, at byte {}", name_, at)};
  } else if (&part == parts_.data()) {
    violation_ = {"stray_write", fmt::format("memory was written {} bytes before {}", kGuardBytes - at, name_)};
  } else {
    violation_ = {"stray_write", fmt::format("memory was written at byte {} past the end of {}", at, name_)};
  }
}

}  // namespace gpuconform
