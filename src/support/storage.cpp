#include "src/support/storage.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <list>
#include <mutex>
#include <new>

#include "src/support/cgroup.h"

// Page faults cost more than the arithmetic on large operands. So those ask for huge pages, and are used again.

namespace gpuconform {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kSmallestKept = std::size_t{64} << 10;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kMostKeptBlocks = 256;

// AddressSanitizer must see the true size and lifetime of a block.
#ifdef __SANITIZE_ADDRESS__
constexpr bool kReuses = false;
#elif defined(__has_feature)
constexpr bool kReuses = !__has_feature(address_sanitizer);
#else
constexpr bool kReuses = true;
#endif

std::size_t mostKeptBytes() { return static_cast<std::size_t>(std::min(0x1p30, memoryLimit() / 32)); }

struct Block {
  std::unique_ptr<void, decltype(&std::free)> memory;
  std::size_t bytes;
};

// A list, so that a block moves in and out without an allocation, and is freed outside the lock.
using Blocks = std::list<Block>;

class FreedBlocks {
 public:
  // One block of that size, or none.
  Blocks take(std::size_t bytes) {
    Blocks taken;
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(blocks_, bytes, &Block::bytes); found != blocks_.end()) {
      taken.splice(taken.end(), blocks_, found);
      bytes_ -= bytes;
    }
    return taken;
  }

  void keep(Blocks block) {
    const std::scoped_lock lock(mutex_);
    bytes_ += block.front().bytes;
    blocks_.splice(blocks_.begin(), block);
    while (bytes_ > mostKeptBytes() || blocks_.size() > kMostKeptBlocks) {
      bytes_ -= blocks_.back().bytes;
      block.splice(block.end(), blocks_, std::prev(blocks_.end()));
    }
  }

 private:
  std::mutex mutex_;
  Blocks blocks_;  // the last one freed comes first
  std::size_t bytes_ = 0;
};

// Never destroyed, since static arrays may be released at any point of the exit.
FreedBlocks& freedBlocks() {
  static auto* const blocks = new FreedBlocks;
  return *blocks;
}

std::size_t nextMultiple(std::size_t bytes, std::size_t unit) { return (bytes / unit + 1) * unit; }

Block freshBlock(std::size_t bytes) {
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  const std::size_t rounded = nextMultiple(bytes - 1, alignment);
  Block block{{std::aligned_alloc(alignment, rounded), std::free}, bytes};
  if (!block.memory) throw std::bad_alloc();
  preferHugePages(block.memory.get(), rounded);
  return block;
}

}  // namespace

void preferHugePages(void* memory, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void keepFreedHeap() {
  constexpr int kMostBytes = 16 << 20;  // in each of malloc's arenas, of which there are eight to a core
  mallopt(M_MMAP_THRESHOLD, kMostBytes);
  mallopt(M_TRIM_THRESHOLD, kMostBytes);
}

double memoryLimit() {
  static const double limit = [] {
    const double physical = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    return std::min(physical, cgroupMemoryLimit());
  }();
  return limit;
}

std::shared_ptr<void> allocateStorage(std::size_t bytes) {
  if (!kReuses || bytes < kSmallestKept || bytes > mostKeptBytes() / 2) return freshBlock(bytes + 1).memory;
  // Eight sizes to the octave, so that similar cases find each other's blocks.
  const std::size_t size = nextMultiple(bytes, std::bit_floor(bytes) / 8);
  Blocks block = freedBlocks().take(size);
  if (block.empty()) block.push_back(freshBlock(size));
  void* memory = block.front().memory.get();
  return {memory, [owned = std::move(block)](void*) mutable { freedBlocks().keep(std::move(owned)); }};
}

}  // namespace gpuconform
