#include "src/worker/transfers.h"

#include <algorithm>
#include <utility>

#include "gpuconform/ops/array.h"

namespace gpuconform {

void Transfers::write(std::span<std::byte> target, const std::byte* from) {
  if (goesDirectly(target.size())) return device_.copy(target.data(), from, target.size());
  upload(target, [&](std::byte* place, std::span<std::byte> staged) {
    copyBytes({from + (place - target.data()), staged.size()}, staged.data());
  });
}

void Transfers::read(std::span<std::byte> source, std::byte* to) {
  if (goesDirectly(source.size())) return device_.copy(to, source.data(), source.size());
  download(source,
           [=](std::byte* place, std::span<std::byte> staged) { copyBytes(staged, to + (place - source.data())); });
}

void Transfers::repeat(std::span<std::byte> target, std::span<const std::byte> tile) {
  const std::size_t uploaded = goesDirectly(target.size()) ? tile.size() : target.size();
  for (std::size_t done = 0; done < uploaded; done += tile.size()) {
    write(target.subspan(done, std::min(tile.size(), uploaded - done)), tile.data());
  }
  // The device doubles what it has.
  for (std::size_t done = uploaded; done < target.size(); done *= 2) {
    send();
    device_.copy(&target[done], target.data(), std::min(done, target.size() - done));
  }
}

void Transfers::fill(std::span<std::byte> target, unsigned char value) {
  if (target.size() > kSmallBytes) return device_.fill(target.data(), value, target.size());
  upload(target, [&](std::byte*, std::span<std::byte> staged) { std::ranges::fill(staged, std::byte{value}); });
}

void Transfers::upload(std::span<std::byte> target, const Piece& produce) {
  if (device_.staging().empty()) return produce(target.data(), target);
  while (!target.empty()) {
    const auto staged = takeStaging(target.size());
    produce(target.data(), staged);
    queue({target.data(), staged.data(), staged.size()});
    target = target.subspan(staged.size());
  }
}

void Transfers::download(std::span<std::byte> source, const Piece& consume) {
  if (device_.staging().empty()) return consume(source.data(), source);
  while (!source.empty()) {
    const auto staged = takeStaging(source.size());
    queue({staged.data(), source.data(), staged.size()});
    pending_.emplace_back([=] { consume(source.data(), staged); });
    source = source.subspan(staged.size());
  }
}

void Transfers::together(const std::function<void()>& copies) {
  joinsCopies_ = true;
  copies();
  joinsCopies_ = false;
  send();
}

void Transfers::flush() {
  send();
  device_.synchronize();
  used_ = 0;
  for (const auto& consume : std::exchange(pending_, {})) consume();
}

std::span<std::byte> Transfers::takeStaging(std::size_t wanted) {
  constexpr std::size_t kCacheLine = 64;
  // Pieces well below the whole let the device copy one while the host fills the next.
  const std::size_t size = std::min(wanted, device_.staging().size() / 4);
  if (unsent_.bytes == 0) used_ = (used_ + kCacheLine - 1) / kCacheLine * kCacheLine;
  if (used_ + size > device_.staging().size()) flush();
  return device_.staging().subspan(std::exchange(used_, used_ + size), size);
}

void Transfers::queue(Copy copy) {
  const bool continuesUnsent = unsent_.to + unsent_.bytes == copy.to && unsent_.from + unsent_.bytes == copy.from;
  if (continuesUnsent) {
    unsent_.bytes += copy.bytes;
  } else {
    send();
    unsent_ = copy;
  }
  if (!joinsCopies_ || copy.bytes > kSmallBytes) send();
}

void Transfers::send() {
  const Copy copy = std::exchange(unsent_, {});
  if (copy.bytes > 0) device_.copy(copy.to, copy.from, copy.bytes);
}

}  // namespace gpuconform
