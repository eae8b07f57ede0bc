#pragma once

#include "plain.h"

namespace {

__global__ void fillSharedMemory(int even, int odd, unsigned words) {
  extern __shared__ volatile int shared[];
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) shared[i] = i % 2 == 0 ? even : odd;
}

/// As any earlier kernel may. `bytes` is for each block.
inline void leaveInSharedMemory(int inEvenWords, int inOddWords, int bytes) {
  fillSharedMemory<<<2048, 128, bytes>>>(inEvenWords, inOddWords, bytes / sizeof(int));
  must(cudaGetLastError());
}

}  // namespace
