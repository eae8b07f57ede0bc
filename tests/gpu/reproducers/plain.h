#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

// All that the reproducers share. They use nothing of gpuconform, and leave freeing to the end of the process.

enum ExitStatus : std::uint8_t { kRight = 0, kFaulty = 1, kNotRun = 2 };

/// For the calls that set the stage, whose failure must not pass for the fault. Success is 0 in every library.
inline void must(int status, std::source_location where = std::source_location::current()) {
  if (status == 0) return;
  std::printf("not run: status %d at %s:%u\n", status, where.file_name(), where.line());
  std::exit(kNotRun);
}

/// Those of the form key=value.
struct Settings {
  std::vector<std::string> words;

  [[nodiscard]] std::string text(const std::string& key, const std::string& otherwise) const {
    const auto found =
        std::ranges::find_if(words, [&](const std::string& word) { return word.starts_with(key + "="); });
    return found == words.end() ? otherwise : found->substr(key.size() + 1);
  }
  [[nodiscard]] double real(const std::string& key, double otherwise) const {
    return std::stod(text(key, std::to_string(otherwise)));
  }
  [[nodiscard]] int number(const std::string& key, int otherwise) const {
    return static_cast<int>(std::strtol(text(key, std::to_string(otherwise)).c_str(), nullptr, 10));
  }
};

template <class T>
T* upload(const std::vector<T>& values) {
  void* memory = nullptr;
  must(cudaMalloc(&memory, values.size() * sizeof(T)));
  must(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return static_cast<T*>(memory);
}

inline std::vector<void*> blocksBehindFences;

/// So that a read past the end faults, once dirtyWorkspace() has given back the block that follows.
template <class T>
T* uploadAtEndOfBlock(const std::vector<T>& values) {
  constexpr std::size_t kBlock = std::size_t{32} << 20;
  char* first = upload(std::vector<char>(kBlock));
  char* second = upload(std::vector<char>(kBlock));
  blocksBehindFences.push_back(std::max(first, second));
  char* start = std::min(first, second) + kBlock - values.size() * sizeof(T);
  must(cudaMemcpy(start, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return reinterpret_cast<T*>(start);
}

/// They are NaN in every type.
inline void* allOnes(std::size_t bytes) {
  void* memory = nullptr;
  must(cudaMalloc(&memory, bytes));
  must(cudaMemset(memory, 0xFF, bytes));
  must(cudaDeviceSynchronize());
  return memory;
}

/// It must be the last allocation before the call under test.
inline void* dirtyWorkspace(std::size_t bytes) {
  void* workspace = allOnes(bytes + 1);
  for (void* block : std::exchange(blocksBehindFences, {})) must(cudaFree(block));
  return workspace;
}

template <class T>
std::vector<T> download(const T* onDevice, std::size_t count) {
  std::vector<T> values(count);
  must(cudaMemcpy(values.data(), onDevice, count * sizeof(T), cudaMemcpyDefault));
  return values;
}

/// Prints the library's status and CUDA's, and returns whether both are success.
inline bool hasRun(int status) {
  const cudaError_t error = cudaDeviceSynchronize();
  std::printf("status %d, %s\n", status, cudaGetErrorName(error));
  return status == 0 && error == cudaSuccess;
}

/// Then also how many of the results are not as expected.
template <class T>
ExitStatus report(int status, const T* results, const std::vector<T>& expected) {
  if (!hasRun(status)) return kFaulty;
  const std::vector<T> values = download(results, expected.size());
  std::size_t wrong = 0;
  double largest = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    wrong += values[i] == expected[i] ? 0 : 1;
    largest = std::max<double>(largest, std::abs(static_cast<float>(values[i] - expected[i])));
  }
  std::printf("%zu of %zu wrong, by up to %g\n", wrong, values.size(), largest);
  return wrong == 0 ? kRight : kFaulty;
}
