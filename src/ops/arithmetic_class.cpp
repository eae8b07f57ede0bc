#include "src/ops/arithmetic_class.h"

#include <algorithm>

#include "gpuconform/ops/table.h"

namespace gpuconform {
namespace {

constexpr ArithmeticClass ofNarrowTypes(Arithmetic arithmetic, std::string_view name, Accumulator accumulator,
                                        Partials partials) {
  return {arithmetic, name, Summation::kRounded, {}, {}, {}, accumulator, partials};
}

constexpr auto kClassRows = std::to_array<ArithmeticClass>({
    {Arithmetic::kIeee, "ieee", Summation::kRounded},
    {Arithmetic::kEmulated, "emulated", Summation::kEmulated},
    {Arithmetic::kTf32, "tf32", Summation::kTruncated, "tf32", kTf32Bits},
    {Arithmetic::kHalf, "half", Summation::kTruncated, "tf32", kHalfFormat.bits, kHalfFormat},
    {Arithmetic::kFft, "fft", Summation::kTransformed, "transform"},
    {Arithmetic::kWinograd3, "winograd3", Summation::kTransformed, "transform"},
    {Arithmetic::kWinograd5, "winograd5", Summation::kTransformed, "transform"},
    {Arithmetic::kWinograd3Tf32, "winograd3_tf32", Summation::kTransformed, "transform"},
    {Arithmetic::kWinograd5Tf32, "winograd5_tf32", Summation::kTransformed, "transform"},
    ofNarrowTypes(Arithmetic::kFastSum, "fast_sum", Accumulator::kUnpromoted, Partials::kAccumulator),
    ofNarrowTypes(Arithmetic::kNarrowPartials, "narrow_partials", Accumulator::kOfType, Partials::kOutputType),
    ofNarrowTypes(Arithmetic::kNarrowSum, "narrow_sum", Accumulator::kInputType, Partials::kAccumulator),
    ofNarrowTypes(Arithmetic::kFastSumNarrowPartials, "fast_sum_narrow_partials", Accumulator::kUnpromoted,
                  Partials::kOutputType),
    {.arithmetic = Arithmetic::kFastMath, .name = "fast_math", .summation = Summation::kRounded, .approximates = true},
});
constexpr auto kClasses = tableBy(&ArithmeticClass::arithmetic, kClassRows);

// The rule has bounds for narrow inputs only where sums are truncated too.
static_assert(std::ranges::all_of(kClassRows, [](const ArithmeticClass& row) {
  return row.inputBits.has_value() == (row.summation == Summation::kTruncated) && (row.inputBits || !row.storage);
}));

}  // namespace

Names namesOf(Arithmetic /*tag*/) { return namesIn(kClasses); }

const ArithmeticClass& classOf(Arithmetic arithmetic) { return rowOf(kClasses, arithmetic); }

const ArithmeticClass& classOn(Precision inputs, Arithmetic arithmetic) {
  const ArithmeticClass& row = classOf(arithmetic);
  const bool isForNarrowTypes = row.accumulator != Accumulator::kOfType || row.partials != Partials::kAccumulator;
  const bool applies =
      row.summation == Summation::kTransformed || row.approximates || isForNarrowTypes != isWide(inputs);
  return applies && !formatOf(inputs).isInteger() ? row : classOf(Arithmetic::kIeee);
}

}  // namespace gpuconform
