#pragma once

#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "src/support/blocks.h"

namespace gpuconform {

/// Calls `function(task)` for each task in [0, count), on all cores. An exception reaches the caller.
template <class Function>
void forEachTask(Index count, Function function) {
  if (count <= 1) {
    if (count == 1) function(Index{0});
    return;
  }
  std::exception_ptr failure;
  std::mutex mutex;
  const auto attempt = [&](Index task) {
    try {
      function(task);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failure = std::current_exception();
    }
  };
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer cannot see how GCC's OpenMP synchronises.
  std::thread other([&] {
    for (Index task = 1; task < count; task += 2) attempt(task);
  });
  for (Index task = 0; task < count; task += 2) attempt(task);
  other.join();
#else
  // Neighbouring tasks share pages, so a thread takes several; but few enough that a slow core holds nobody up.
  [[maybe_unused]] const Index atOnce = partsOf(count, 128);
#pragma omp parallel for schedule(dynamic, atOnce)
  for (Index task = 0; task < count; ++task) attempt(task);
#endif
  if (failure) std::rethrow_exception(failure);
}

/// Calls `function(begin, end)` on blocks that cover [0, count), on all cores if there are several blocks.
template <class Function>
void forEachBlock(Index count, Function function, Index blockSize = kBlockSize) {
  const Index blocks = partsOf(count, blockSize);
  const Index blocksPerTask = blocks == 2 ? 2 : 1;  // two are not worth waking a thread
  forEachTask(blocks / blocksPerTask, [&](Index task) {
    for (Index block = task; block < task + blocksPerTask; ++block) {
      function(block * blockSize, std::min(count, (block + 1) * blockSize));
    }
  });
}

/// The results of `function(begin, end)` on each block, in order.
template <class Function>
auto mapBlocks(Index count, Function function, Index blockSize = kBlockSize) {
  std::vector<decltype(function(0, 0))> results(partsOf(count, blockSize));
  forEachBlock(count, [&](Index begin, Index end) { results[begin / blockSize] = function(begin, end); }, blockSize);
  return results;
}

/// The sum of those results.
template <class Function>
auto sumBlocks(Index count, Function function) {
  decltype(function(0, 0)) total{};
  for (const auto& part : mapBlocks(count, function)) total += part;
  return total;
}

}  // namespace gpuconform
