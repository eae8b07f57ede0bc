#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <vector>

// All that the reproducers share. They use nothing of gpuconform, and leave freeing to the end of the process.

template <class T>
T* upload(const std::vector<T>& values) {
  void* memory = nullptr;
  cudaMalloc(&memory, values.size() * sizeof(T));
  cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
  return static_cast<T*>(memory);
}

/// Prints the library's status, CUDA's, and how many of the `count` results are not `expected`.
template <class T>
void report(int status, const T* results, std::size_t count, T expected) {
  const cudaError_t error = cudaDeviceSynchronize();
  std::vector<T> values(count);
  cudaMemcpy(values.data(), results, count * sizeof(T), cudaMemcpyDefault);
  std::printf("status %d, %s, %zu of %zu wrong\n", status, cudaGetErrorName(error),
              count - std::ranges::count(values, expected), count);
}
