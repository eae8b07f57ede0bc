#include "src/worker/transfers.h"

#include <algorithm>
#include <utility>

namespace gpuconform {

std::span<std::byte> Transfers::takeStaging(std::size_t wanted) {
  // Pieces well below the whole let the device copy one while the host fills the next.
  const std::size_t size = std::min(wanted, device_.staging().size() / 4);
  if (used_ + size > device_.staging().size()) flush();
  return device_.staging().subspan(std::exchange(used_, used_ + (size + 63) / 64 * 64), size);
}

void Transfers::upload(std::span<std::byte> target, const Piece& produce) {
  if (device_.staging().empty()) return produce(target.data(), target);
  while (!target.empty()) {
    const auto staged = takeStaging(target.size());
    produce(target.data(), staged);
    device_.copy(target.data(), staged.data(), staged.size());
    target = target.subspan(staged.size());
  }
}

void Transfers::download(std::span<std::byte> source, const Piece& consume) {
  if (device_.staging().empty()) return consume(source.data(), source);
  while (!source.empty()) {
    const auto staged = takeStaging(source.size());
    device_.copy(staged.data(), source.data(), staged.size());
    pending_.emplace_back([=] { consume(source.data(), staged); });
    source = source.subspan(staged.size());
  }
}

void Transfers::flush() {
  device_.synchronize();
  used_ = 0;
  for (const auto& consume : std::exchange(pending_, {})) consume();
}

}  // namespace gpuconform
