#include "gpuconform/worker/guarded_buffer.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpuconform/ops/array.h"
#include "gpuconform/worker/call.h"

namespace gpuconform {
namespace {

constexpr std::size_t kGuardBytes = 8192;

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

GuardedBuffer::GuardedBuffer(Device& device, std::string name, std::span<std::byte> image, bool isOutput,
                             Precision poison, Fence fence)
    : device_(device), name_(std::move(name)), isOutput_(isOutput) {
  allocate(image.size(), poison, fence);
  parts_[1].image = image;
  upload();
}

GuardedBuffer::GuardedBuffer(Device& device, std::size_t bytes)
    : device_(device), name_("the workspace"), isOutput_(true) {
  allocate(bytes, Precision::kFloat, Fence::kNone);
  device_.fill(data_, 0xFF, bytes);
  upload();
}

void GuardedBuffer::allocate(std::size_t bytes, Precision poison, Fence fence) {
  const auto front = guardOf(poison).first(fence == Fence::kStart ? 0 : kGuardBytes);
  const auto back = guardOf(poison).first(fence == Fence::kEnd ? 0 : kGuardBytes);
  const std::size_t total = front.size() + bytes + back.size();
  block_ = fence == Fence::kNone ? device_.allocate(total) : device_.allocateFenced(total);
  data_ = block_.start.get() + (fence == Fence::kEnd ? block_.size - bytes : front.size());
  parts_ = {{{data_ - front.size(), front}, {data_, {}}, {data_ + bytes, back}}};
}

template <class Exchange>
void GuardedBuffer::transfer(bool isUpload, Exchange exchange) {
  const std::span<std::byte> staging = device_.staging();
  const auto move = [&](std::span<const Part> neighbours) {
    std::byte* const end = neighbours.back().place + neighbours.back().image.size();
    for (std::byte* first = neighbours.front().place; first < end;) {
      std::byte* const last = first + std::min<std::size_t>(staging.size(), end - first);
      if (!isUpload) device_.copy(staging.data(), first, last - first);
      for (const Part& part : neighbours) {
        std::byte* const from = std::max(first, part.place);
        std::byte* const to = std::min(last, part.place + part.image.size());
        if (from < to) exchange(part, from - part.place, staging.subspan(from - first, to - from));
      }
      if (isUpload) device_.copy(first, staging.data(), last - first);
      first = last;
    }
  };
  if (parts_[1].place + parts_[1].image.size() == parts_[2].place) return move(parts_);
  move(std::span(parts_).first(1));
  move(std::span(parts_).last(1));
}

void GuardedBuffer::upload() {
  transfer(true, [](const Part& part, Index offset, std::span<std::byte> staged) {
    copyBytes(part.image.subspan(offset, staged.size()), staged.data());
  });
}

std::optional<Violation> GuardedBuffer::finish() {
  std::optional<Violation> violation;
  transfer(false, [&](const Part& part, Index offset, std::span<std::byte> staged) {
    const bool isPayload = &part == &parts_[1];
    if (isPayload && isOutput_) {
      copyBytes(staged, &part.image[offset]);
    } else if (!violation && !sameBytes(staged, &part.image[offset])) {
      const Index at =
          offset + (std::mismatch(staged.begin(), staged.end(), &part.image[offset]).first - staged.begin());
      if (isPayload) {
        violation = {"input_changed", fmt::format("input {} was changed, at byte {}", name_, at)};
      } else if (&part == parts_.data()) {
        violation = {"stray_write", fmt::format("memory was written {} bytes before {}", kGuardBytes - at, name_)};
      } else {
        violation = {"stray_write", fmt::format("memory was written {} bytes past the end of {}", at, name_)};
      }
    }
  });
  return violation;
}

}  // namespace gpuconform
