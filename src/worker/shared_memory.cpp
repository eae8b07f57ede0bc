#include "src/worker/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <new>
#include <system_error>

#include "src/support/parallel.h"
#include "src/support/text.h"

namespace gpuconform {

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) throw std::system_error(errno, std::generic_category(), "cannot open a descriptor");
}

Descriptor::~Descriptor() { close(number_); }

SharedMemory::SharedMemory() : file_(memfd_create("gpuconform", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  fcntl(descriptor(), F_ADD_SEALS, F_SEAL_SHRINK);  // or a worker could make our next access fault
}

SharedMemory::~SharedMemory() { munmap(mapped_.data(), mapped_.size()); }

std::span<std::byte> SharedMemory::reserve(std::size_t bytes) {
  ++reservations_;
  if (bytes <= mapped_.size() && !mapped_.empty()) return mapped_;
  // Pages cost nothing until they are touched, so growing in large steps is free.
  rlimit fileSize{};
  getrlimit(RLIMIT_FSIZE, &fileSize);
  const std::size_t size = std::min(std::bit_ceil(std::max(bytes, std::size_t{1} << 30)), fileSize.rlim_cur);
  if (size < bytes) {
    throw std::runtime_error("a case needs a memory file of " + counted(bytes, "byte") +
                             ", which is above the limit on file sizes; raise it with ulimit -f");
  }
  if (ftruncate(descriptor(), static_cast<off_t>(size)) != 0) throw std::bad_alloc();
  return map(size);
}

void SharedMemory::discard() {
  ++reservations_;
  madvise(mapped_.data(), mapped_.size(), MADV_REMOVE);
}

std::span<std::byte> SharedMemory::map(std::size_t bytes) {
  if (bytes == mapped_.size()) return mapped_;
  munmap(mapped_.data(), mapped_.size());
  mapped_ = {};
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor(), 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapped_ = {static_cast<std::byte*>(start), bytes};
  return mapped_;
}

void populate(std::span<std::byte> memory) {
  const auto populateBlock = [&](Index begin, Index end) { madvise(&memory[begin], end - begin, MADV_POPULATE_WRITE); };
  forEachBlock(std::ssize(memory), populateBlock, Index{1} << 20);
}

}  // namespace gpuconform
