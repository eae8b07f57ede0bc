#include "src/worker/transfers.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "gpuconform/ops/array.h"
#include "src/tensor/fingerprint.h"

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
    const auto staged = takeStaging(target.size(), target.data());
    produce(target.data(), staged);
    queue({target.data(), staged.data(), staged.size()});
    target = target.subspan(staged.size());
  }
}

void Transfers::download(std::span<std::byte> source, const Piece& consume) {
  if (device_.staging().empty()) return consume(source.data(), source);
  while (!source.empty()) {
    const auto staged = takeStaging(source.size(), source.data());
    queue({staged.data(), source.data(), staged.size()});
    pending_.emplace_back([=] { consume(source.data(), staged); });
    source = source.subspan(staged.size());
  }
}

void Transfers::fingerprint(std::span<std::byte> source, const std::function<void(std::uint64_t)>& consume) {
  constexpr std::size_t kParts = 256;
  const std::span<std::byte> words = source.first(source.size() / kBytesPerWord * kBytesPerWord);
  const std::size_t restBytes = source.size() - words.size();
  const std::span<std::byte> staged = takeStaging(kParts * sizeof(std::uint64_t) + restBytes, nullptr);
  std::ranges::fill(staged, std::byte{0});  // or a device that did nothing would repeat its last answer
  const std::span sums(reinterpret_cast<std::uint64_t*>(staged.data()), kParts);
  device_.addUpHashes(words, sums);
  if (restBytes > 0) queue({staged.last(restBytes).data(), source.last(restBytes).data(), restBytes});
  pending_.emplace_back(
      [=] { consume(fingerprintFrom(std::reduce(sums.begin(), sums.end()), staged.last(restBytes))); });
}

void Transfers::together(const std::function<void()>& copies) {
  const bool isNested = std::exchange(joinsCopies_, true);
  isLastOpen_ = false;
  copies();
  isLastOpen_ = false;
  joinsCopies_ = isNested;
  if (!isNested) send();
}

void Transfers::flush() {
  send();
  device_.synchronize();
  used_ = 0;
  for (const auto& consume : std::exchange(pending_, {})) consume();
}

// With both ends aligned alike, a copy can move whole vectors, and neighbours on the device are neighbours here.
std::span<std::byte> Transfers::takeStaging(std::size_t wanted, const std::byte* alignedAs) {
  constexpr std::size_t kVectorBytes = 16;
  const std::span<std::byte> staging = device_.staging();
  // Pieces well below the whole let the device copy one while the host fills the next.
  const std::size_t size = std::min(wanted, staging.size() / 4);
  if (used_ + kVectorBytes + size > staging.size()) flush();
  used_ +=
      (reinterpret_cast<std::uintptr_t>(alignedAs) - reinterpret_cast<std::uintptr_t>(&staging[used_])) % kVectorBytes;
  return staging.subspan(std::exchange(used_, used_ + size), size);
}

void Transfers::queue(Copy copy) {
  if (copy.bytes > kSmallBytes) return device_.copy(copy.to, copy.from, copy.bytes);
  const auto leadsUpToIt = [&](const Copy& last) {
    return last.to + last.bytes == copy.to && last.from + last.bytes == copy.from;
  };
  if (!unsent_.empty() && isLastOpen_ && leadsUpToIt(unsent_.back())) {
    unsent_.back().bytes += copy.bytes;
  } else {
    unsent_.push_back(copy);
    isLastOpen_ = true;
  }
  if (!joinsCopies_) send();
}

void Transfers::send() {
  if (!unsent_.empty()) device_.copyAll(std::exchange(unsent_, {}));
}

}  // namespace gpuconform
