#include "src/worker/guarded_buffer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gpuconform/ops/array.h"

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
    allocate((bytes + kAlignment - 1) / kAlignment * kAlignment, Fence::kEnd);
  } else {
    allocate(bytes, Fence::kNone);
  }
  load();
}

void GuardedBuffer::reset() {
  if (use_ != Use::kInput || violation_) load();
  violation_.reset();
}

void GuardedBuffer::finish() {
  transfers_.together([this] {
    expectIntact(front_, poison_.data(), writeBefore);
    if (use_ == Use::kInput) expectIntact(payload_, image_.data(), changeOfInput);
    if (use_ == Use::kOutput) transfers_.read(payload_, image_.data());
    expectIntact(back_, poison_.data(), writeAfter);
  });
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
    if (content_ == Content::kImage) transfers_.write(payload_, image_.data());
    if (content_ == Content::kPoison) transfers_.repeat(payload_, poison_);
    if (content_ == Content::kAllOnes) transfers_.fill(payload_, 0xFF);
    if (content_ == Content::kDirt) transfers_.fill(payload_, 0x47);
    transfers_.repeat(back_, poison_);
  });
}

// It compares on the host, since the device is under test.
void GuardedBuffer::expectIntact(std::span<std::byte> stretch, const std::byte* original, Describe describe) {
  transfers_.download(stretch, [=, this](std::byte* place, std::span<std::byte> staged) {
    const std::byte* intact = original + (place - stretch.data());
    if (violation_ || sameBytes(staged, intact)) return;
    violation_ = describe(name_, std::mismatch(staged.begin(), staged.end(), intact).second - original);
  });
}

}  // namespace gpuconform
