#pragma once

#include <cstdint>
#include <vector>

#include "src/support/blocks.h"

namespace gpuconform {

/// Some positions of an output. It takes time and memory only for the blocks of kBlockSize that have any, and
/// different threads may work on different blocks.
class PositionSet {
 public:
  PositionSet() = default;

  /// Empty, with room for the positions below `size`.
  explicit PositionSet(Index size) : blocks_(partsOf(size, kBlockSize)) {}

  void insert(Index position);
  void erase(Index position);

  /// Of the positions from `first` to before `end`, which lie in one block and are no members yet.
  template <class Predicate>
  void insertIf(Index first, Index end, Predicate holds) {
    Block& block = blocks_[first / kBlockSize];
    block.words.resize(kBlockSize / kBitsPerWord);
    for (Index position = first; position < end; ++position) {
      const bool isMember = holds(position);
      block.words[wordOf(position)] |= isMember ? bitOf(position) : 0;
      block.count += isMember ? 1 : 0;
    }
  }

  [[nodiscard]] bool operator[](Index position) const {
    const auto block = static_cast<std::size_t>(position / kBlockSize);
    return block < blocks_.size() && blocks_[block].count > 0 &&
           (blocks_[block].words[wordOf(position)] & bitOf(position)) != 0;
  }

  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Index size() const;

  /// In the block that holds `position`.
  [[nodiscard]] Index sizeOfBlockAt(Index position) const { return blocks_[position / kBlockSize].count; }

  /// The first `most` members from `position` on.
  [[nodiscard]] Indices from(Index position, Index most) const;

  /// The member that has `rank` others before it.
  [[nodiscard]] Index withRank(Index rank) const;

 private:
  static constexpr Index kBitsPerWord = 64;

  struct Block {
    std::vector<std::uint64_t> words;
    Index count = 0;
  };

  static Index wordOf(Index position) { return position % kBlockSize / kBitsPerWord; }
  static std::uint64_t bitOf(Index position) { return std::uint64_t{1} << position % kBitsPerWord; }

  std::vector<Block> blocks_;
};

}  // namespace gpuconform
