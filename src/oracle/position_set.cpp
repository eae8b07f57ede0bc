#include "src/oracle/position_set.h"

#include <bit>

namespace gpuconform {

void PositionSet::insert(Index position) {
  if ((*this)[position]) return;
  Block& block = blocks_[position / kBlockSize];
  block.words.resize(kBlockSize / kBitsPerWord);
  block.words[wordOf(position)] |= bitOf(position);
  ++block.count;
}

void PositionSet::erase(Index position) {
  if (!(*this)[position]) return;
  Block& block = blocks_[position / kBlockSize];
  block.words[wordOf(position)] &= ~bitOf(position);
  --block.count;
}

Index PositionSet::size() const {
  Index count = 0;
  for (const Block& block : blocks_) count += block.count;
  return count;
}

Indices PositionSet::from(Index position, Index most) const {
  Indices members;
  while (position / kBlockSize < std::ssize(blocks_) && std::ssize(members) < most) {
    const Block& block = blocks_[position / kBlockSize];
    const std::uint64_t ahead = block.count == 0 ? 0 : block.words[wordOf(position)] >> position % kBitsPerWord;
    if (ahead == 0) {
      const Index skipped = block.count == 0 ? kBlockSize : kBitsPerWord;
      position += skipped - position % skipped;
    } else {
      members.push_back(position + std::countr_zero(ahead));
      position = members.back() + 1;
    }
  }
  return members;
}

Index PositionSet::withRank(Index rank) const {
  Index block = 0;
  for (; rank >= blocks_[block].count; ++block) rank -= blocks_[block].count;
  const std::vector<std::uint64_t>& words = blocks_[block].words;
  Index word = 0;
  for (; rank >= std::popcount(words[word]); ++word) rank -= std::popcount(words[word]);
  return from(block * kBlockSize + word * kBitsPerWord, rank + 1).back();
}

}  // namespace gpuconform
