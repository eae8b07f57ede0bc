#include "src/worker/guarded_buffer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuconform/ops/array.h"
#include "gpuconform/worker/call.h"

namespace gpuconform {
namespace {

constexpr std::size_t kGuardBytes = 4096;

// Up to this size a call to the device costs more than the bytes, so the payload and its guards move as one copy.
constexpr std::size_t kSmallBytes = std::size_t{64} << 10;

std::span<const std::byte> poisonOf(Precision precision) {
  const auto poisoned = [](Precision of) {
    Array tile(of, Layout::rowMajor({static_cast<Index>(kSmallBytes) / formatOf(of).bytes}));
    tile.poison();
    return tile;
  };
  static const std::array tiles = {poisoned(Precision::kFloat), poisoned(Precision::kDouble)};
  return tiles[static_cast<int>(precision)].bytes();
}

}  // namespace

std::size_t alignmentOf(const Op& op, const Operand& operand) {
  const Index elements =
      op.fence == Fence::kEnd ? operand.layout.span() - operand.layout.offset : operand.layout.offset;
  const auto bytes = static_cast<std::size_t>(elements * formatOf(op.precision).bytes) | 256;
  return bytes & -bytes;
}

GuardedBuffer::GuardedBuffer(Transfers& transfers, std::string name, std::span<std::byte> image, bool isOutput,
                             Precision poison, Fence fence, Content content)
    : transfers_(transfers),
      name_(std::move(name)),
      role_(isOutput ? Role::kOutput : Role::kInput),
      content_(content),
      image_(image),
      poison_(poisonOf(poison)) {
  allocate(image.size(), fence);
  load();
}

GuardedBuffer::GuardedBuffer(Transfers& transfers, std::size_t bytes)
    : transfers_(transfers),
      name_("the workspace"),
      role_(Role::kScratch),
      content_(Content::kAllOnes),
      poison_(poisonOf(Precision::kFloat)) {
  allocate(bytes, Fence::kNone);
  load();
}

void GuardedBuffer::reset() {
  if (role_ != Role::kInput || violation_) load();
  violation_.reset();
}

void GuardedBuffer::finish() {
  if (role_ == Role::kOutput && !isStaged()) transfers_.device().copy(image_.data(), data(), payload_.size());
  transfer(&Transfers::download, &GuardedBuffer::inspect, isStaged() || role_ == Role::kInput);
}

bool GuardedBuffer::isStaged() const {
  return payload_.size() <= kSmallBytes || (role_ != Role::kScratch && !transfers_.device().copiesAnywhere());
}

void GuardedBuffer::allocate(std::size_t bytes, Fence fence) {
  const std::size_t front = fence == Fence::kStart ? 0 : kGuardBytes;
  const std::size_t back = fence == Fence::kEnd ? 0 : kGuardBytes;
  const std::size_t total = front + bytes + back;
  block_ = fence == Fence::kNone ? transfers_.device().allocate(total) : transfers_.device().allocateFenced(total);
  payload_ = {block_.start.get() + (fence == Fence::kEnd ? block_.size - bytes : front), bytes};
  front_ = {data() - front, front};
  back_ = {data() + bytes, back};
}

void GuardedBuffer::load() {
  if (!isStaged()) loadLargePayload();
  transfer(&Transfers::upload, &GuardedBuffer::stage, isStaged());
}

void GuardedBuffer::loadLargePayload() {
  Device& device = transfers_.device();
  if (content_ == Content::kImage) return device.copy(data(), image_.data(), payload_.size());
  if (content_ == Content::kAllOnes) return device.fill(data(), 0xFF, payload_.size());
  // Poison is wider than a byte, so one tile is uploaded and then doubled on the device.
  transfers_.upload(payload_.first(kSmallBytes), [this](std::byte* place, std::span<std::byte> staged) {
    stage(Part::kPayload, place - data(), staged);
  });
  for (std::size_t done = kSmallBytes; done < payload_.size(); done *= 2) {
    device.copy(data() + done, data(), std::min(done, payload_.size() - done));
  }
}

void GuardedBuffer::transfer(Direction direction, Exchange exchange, bool withPayload) {
  const auto onPiece = [this, exchange](std::byte* place, std::span<std::byte> staged) {
    for (const auto& [part, stretch] :
         {std::pair(Part::kFront, front_), std::pair(Part::kPayload, payload_), std::pair(Part::kBack, back_)}) {
      const std::byte* from = std::max(place, stretch.data());
      const std::byte* to = std::min(place + staged.size(), stretch.data() + stretch.size());
      if (from < to) (this->*exchange)(part, from - stretch.data(), staged.subspan(from - place, to - from));
    }
  };
  if (withPayload) return (transfers_.*direction)({front_.data(), back_.data() + back_.size()}, onPiece);
  (transfers_.*direction)(front_, onPiece);
  (transfers_.*direction)(back_, onPiece);
}

void GuardedBuffer::stage(Part part, std::size_t offset, std::span<std::byte> staged) {
  const Content content = part == Part::kPayload ? content_ : Content::kPoison;
  if (content == Content::kAllOnes) std::ranges::fill(staged, std::byte{0xFF});
  for (std::size_t done = 0; content == Content::kPoison && done < staged.size();) {
    const auto rest = poison_.subspan((offset + done) % poison_.size());
    const auto piece = rest.first(std::min(rest.size(), staged.size() - done));
    copyBytes(piece, &staged[done]);
    done += piece.size();
  }
  if (content == Content::kImage) copyBytes(image_.subspan(offset, staged.size()), staged.data());
}

void GuardedBuffer::inspect(Part part, std::size_t offset, std::span<std::byte> staged) {
  if (part == Part::kPayload && role_ == Role::kOutput) copyBytes(staged, &image_[offset]);
  if (violation_ || (part == Part::kPayload && role_ != Role::kInput)) return;
  const std::byte* intact = part == Part::kPayload ? &image_[offset] : &poison_[offset];
  if (sameBytes(staged, intact)) return;
  const std::size_t at = offset + (std::mismatch(staged.begin(), staged.end(), intact).first - staged.begin());
  if (part == Part::kPayload) {
    violation_ = {"input_changed", fmt::format("input {} was changed, at byte {}", name_, at)};
  } else if (part == Part::kFront) {
    violation_ = {"stray_write", fmt::format("memory was written {} bytes before {}", kGuardBytes - at, name_)};
  } else {
    violation_ = {"stray_write", fmt::format("memory was written at byte {} past the end of {}", at, name_)};
  }
}

}  // namespace gpuconform
