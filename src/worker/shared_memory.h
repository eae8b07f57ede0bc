#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gpuconform {

/// Owns a file descriptor.
class Descriptor {
 public:
  /// Throws a std::system_error for the -1 of a failed call.
  explicit Descriptor(int number);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// The memory in which operands travel. It has no name, so it vanishes with its last user, however that ends.
class SharedMemory {
 public:
  SharedMemory();

  /// Takes over a descriptor that the process inherited.
  explicit SharedMemory(int descriptor) : file_(descriptor) {}
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  [[nodiscard]] int descriptor() const { return file_.number(); }

  /// All of it, grown to at least `bytes`. Growing moves it.
  std::span<std::byte> reserve(std::size_t bytes);

  /// Frees its pages. They read as zeros afterwards.
  void discard();

  /// How often its contents have been given up, by reserve() or discard().
  [[nodiscard]] std::uint64_t reservations() const { return reservations_; }

  /// The first `bytes`, which the other side has reserved.
  std::span<std::byte> map(std::size_t bytes);

 private:
  Descriptor file_;
  std::span<std::byte> mapped_;
  std::uint64_t reservations_ = 0;
};

/// Takes the page faults of `memory`, which starts at a page, on all cores.
void populate(std::span<std::byte> memory);

}  // namespace gpuconform
