#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/input_error.h"
#include "src/support/hash.h"

namespace gpuconform {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

inline auto isRefusedWith(const std::string& words) { return ::testing::ThrowsMessage<InputError>(HasSubstr(words)); }

/// Row by row for a dense array, whatever its layout; in the order of storage for CSR.
inline std::vector<double> valuesOf(const Array& array) {
  const Layout rowMajor = Layout::rowMajor(array.layout().shape);
  std::vector<double> values(rowMajor.count());
  for (Index i = 0; i < rowMajor.count(); ++i) values[i] = array[array.layout().positionOf(rowMajor.coordinatesOf(i))];
  return values;
}

/// The same numbers from one seed with any standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t bits() { return hashOf(seed_, ++throws_); }
  Index below(Index limit) { return static_cast<Index>(bits() % limit); }
  double real() {
    const auto significand = static_cast<double>(static_cast<std::int64_t>(bits()));
    return std::ldexp(significand, static_cast<int>(below(100)) - 110);
  }

 private:
  std::uint64_t seed_;
  std::uint64_t throws_ = 0;
};

/// A file that lasts as long as this object.
class TemporaryFile {
 public:
  TemporaryFile(const std::string& name, const std::string& content)
      : path_(::testing::TempDir() + std::to_string(getpid()) + "-" + name) {
    std::ofstream(path_, std::ios::binary) << content;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::remove(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace gpuconform
