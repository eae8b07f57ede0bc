#pragma once

#include <optional>
#include <string_view>

#include "gpuconform/ops/precision.h"
#include "gpuconform/ops/traits.h"

namespace gpuconform {

inline constexpr int kTf32Bits = 11;
inline constexpr Format kHalfFormat = formatOf(Precision::kHalf);

/// What is added up, and how.
enum class Summation : std::uint8_t {
  kRounded,     ///< the products, with each step rounded correctly
  kEmulated,    ///< the products, as accurately on the whole, though a single step need not be rounded correctly
  kTruncated,   ///< the products, as tensor cores do: sums may be cut, and subnormals flushed
  kTransformed  ///< other things than the products
};

/// What holds the running sum, where the inputs are of a narrow type.
enum class Accumulator : std::uint8_t {
  kOfType,      ///< the one that the table of types names
  kUnpromoted,  ///< for FP8, that of the tensor core from start to end
  kInputType
};

/// What holds the parts of a split sum, and the steps of an epilogue.
enum class Partials : std::uint8_t { kAccumulator, kOutputType };

/// What an arithmetic class allows a subject to do.
struct ArithmeticClass {
  Arithmetic arithmetic;
  std::string_view name;
  Summation summation;
  std::string_view section = {};       ///< of the tolerances, if it has thresholds of its own
  std::optional<int> inputBits = {};   ///< to which the factors may be rounded or cut
  std::optional<Format> storage = {};  ///< in which inputs and result may be held
  Accumulator accumulator = Accumulator::kOfType;
  Partials partials = Partials::kAccumulator;
  bool approximates = false;  ///< elementary functions, as CUDA's intrinsics do
};

const ArithmeticClass& classOf(Arithmetic arithmetic);

/// The same, but ieee where the class allows nothing more on inputs of this type, as tf32 on half.
const ArithmeticClass& classOn(Precision inputs, Arithmetic arithmetic);

}  // namespace gpuconform
