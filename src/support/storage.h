#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace gpuconform {

/// The bytes of host memory that this process may use.
double memoryLimit();

/// Aligned memory whose contents are not set. Any thread may allocate or release it.
std::shared_ptr<void> allocateStorage(std::size_t bytes);

/// Asks for huge pages behind memory that is not yet touched, which makes its first use several times faster.
void preferHugePages(void* memory, std::size_t bytes);

/// For a program's main(). Without it, malloc gives the temporaries of each task back to the system, and a sandboxed
/// kernel takes longer to hand them out again than the task does.
void keepFreedHeap();

/// A vector of zeros, on huge pages if it is large.
template <class T>
std::vector<T> zeros(std::size_t count) {
  std::vector<T> values;
  values.reserve(count);
  preferHugePages(values.data(), count * sizeof(T));
  values.resize(count);
  return values;
}

}  // namespace gpuconform
