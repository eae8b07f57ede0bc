#include "src/worker/guarded_buffer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gpuconform/ops/array.h"
#include "src/support/blocks.h"
#include "src/tensor/fingerprint.h"

namespace gpuconform {
namespace {

constexpr std::size_t kGuardBytes = 4096;

std::span<const std::byte> poisonTileOf(Precision precision) {
  static const std::map<Precision, Array> tiles = [] {
    std::map<Precision, Array> made;
    for (const std::string_view name : namesOf(Precision{})) {
      const auto each = parseName<Precision>(name, "type");
      made[each] = Array(each, Layout::rowMajor({static_cast<Index>(Transfers::kSmallBytes) / formatOf(each).bytes}));
      made[each].poison();
    }
    return made;
  }();
  return tiles.at(precision).bytes();
}

Violation writeBefore(const std::string& name, std::size_t changedByte) {
  return {"stray_write", fmt::format("memory was written {} bytes before {}", kGuardBytes - changedByte, name)};
}

Violation writeAfter(const std::string& name, std::size_t changedByte) {
  return {"stray_write", fmt::format("memory was written at byte {} past the end of {}", changedByte, name)};
}

Violation changeOfInput(const std::string& name, std::size_t changedByte) {
  return {"input_changed", fmt::format("input {} was changed, at byte {}", name, changedByte)};
}

}  // namespace

GuardedBuffer::GuardedBuffer(Transfers& transfers, std::string name, std::span<std::byte> image, bool isOutput,
                             Precision poison, Fence fence, Content content)
    : transfers_(transfers),
      name_(std::move(name)),
      use_(isOutput ? Use::kOutput : Use::kInput),
      content_(content),
      image_(image),
      poison_(poisonTileOf(poison)) {
  allocate(image.size(), fence);
  load();
}

GuardedBuffer::GuardedBuffer(Transfers& transfers, std::size_t bytes, Stresses stresses)
    : transfers_(transfers),
      name_("the workspace"),
      use_(Use::kScratch),
      content_(stresses.has(Stress::kDirtyWorkspace) ? Content::kDirt : Content::kAllOnes),
      poison_(poisonTileOf(Precision::kFloat)) {
  constexpr std::size_t kAlignment = 256;
  if (stresses.has(Stress::kTightWorkspace)) {
    allocate(roundUp(bytes, kAlignment), Fence::kEnd);
  } else {
    allocate(bytes, Fence::kNone);
  }
  load();
}

void GuardedBuffer::reset() {
  if (use_ != Use::kInput || violation_) load();
  violation_.reset();
}

bool GuardedBuffer::keepOnDevice() {
  constexpr std::size_t kLargestKept = std::size_t{512} << 20;
  Device& device = transfers_.device();
  if (!transfers_.hashes(payload_.size())) return false;
  if (content_ != Content::kImage) return true;
  if (!device.copiesAnywhere() || payload_.size() > kLargestKept) return false;
  original_ = device.allocate(payload_.size());
  device.copy(original_.start.get(), data(), payload_.size());
  return true;
}

// The device is under test, so its fingerprint only ever has to match one that the host has taken.
void GuardedBuffer::finish(std::optional<std::uint64_t> ofImage) {
  const bool hashes = transfers_.hashes(payload_.size());
  if (use_ == Use::kInput && hashes && !fingerprintOfInput_) fingerprintOfInput_ = fingerprint(image_);
  if (use_ != Use::kOutput) ofImage = fingerprintOfInput_;
  transfers_.together([&] {
    expectIntact(front_, poison_.data(), writeBefore);
    if (hashes && ofImage) {
      transfers_.fingerprint(payload_, [=, this](std::uint64_t found) { differsFromImage_ = found != ofImage; });
    } else {
      readBack();
    }
    expectIntact(back_, poison_.data(), writeAfter);
  });
}

bool GuardedBuffer::followUp() {
  if (differsFromImage_) readBack();
  return std::exchange(differsFromImage_, false);
}

void GuardedBuffer::readBack() {
  if (use_ == Use::kInput) expectIntact(payload_, image_.data(), changeOfInput);
  if (use_ == Use::kOutput) transfers_.read(payload_, image_.data());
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
  transfers_.together([this] {
    transfers_.repeat(front_, poison_);
    if (original_.start) transfers_.device().copy(data(), original_.start.get(), payload_.size());
    if (content_ == Content::kImage && !original_.start) transfers_.write(payload_, image_.data());
    if (content_ == Content::kPoison) transfers_.repeat(payload_, poison_);
    if (content_ == Content::kAllOnes) transfers_.fill(payload_, 0xFF);
    if (content_ == Content::kDirt) transfers_.fill(payload_, 0x47);
    transfers_.repeat(back_, poison_);
  });
}

void GuardedBuffer::expectIntact(std::span<std::byte> stretch, const std::byte* original, Describe describe) {
  transfers_.download(stretch, [=, this](std::byte* place, std::span<std::byte> staged) {
    const std::byte* intact = original + (place - stretch.data());
    if (violation_ || sameBytes(staged, intact)) return;
    violation_ = describe(name_, std::mismatch(staged.begin(), staged.end(), intact).second - original);
  });
}

}  // namespace gpuconform
