#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "gpuconform/ops/names.h"
#include "gpuconform/ops/table.h"

namespace gpuconform {

enum class Precision : std::uint8_t { kFloat, kDouble };

/// A plain array, and not made from the table below, since programs may take it for a pointer.
inline constexpr Precision kPrecisions[] = {Precision::kFloat, Precision::kDouble};

/// All that is known of a type of element.
struct Format {
  int bytes;
  int bits;  ///< p, the significand's length
  int maxExponent;
  double roundoff;  ///< u = 2^-p
  double smallestSubnormal;
  double smallestNormal;
  double largest;
  bool hasInfinity = true;
  bool hasNan = true;

  Precision precision = {};
  std::string_view name = {};

  /// The bits of memory that a subject must not rely on. They are a signalling NaN: a value computed from them is NaN,
  /// and any arithmetic changes them, so "read and written back" differs from "never written".
  std::uint64_t poison = 0;

  double (*decode)(const void* values, std::ptrdiff_t position) = nullptr;
  void (*encode)(void* values, std::ptrdiff_t position, double value) = nullptr;
};

namespace detail {

/// The format of the C++ type T.
template <class T>
struct TypeRow : Format {
  using Type = T;
  using Limits = std::numeric_limits<T>;

  constexpr TypeRow(Precision itsPrecision, std::string_view itsName, std::uint64_t itsPoison)
      : Format{.bytes = sizeof(T),
               .bits = Limits::digits,
               .maxExponent = Limits::max_exponent,
               .roundoff = Limits::epsilon() / 2,
               .smallestSubnormal = Limits::denorm_min(),
               .smallestNormal = Limits::min(),
               .largest = Limits::max(),
               .hasInfinity = Limits::has_infinity,
               .hasNan = Limits::has_quiet_NaN,
               .precision = itsPrecision,
               .name = itsName,
               .poison = itsPoison,
               .decode = load,
               .encode = store} {}

  static double load(const void* values, std::ptrdiff_t position) { return static_cast<const T*>(values)[position]; }
  static void store(void* values, std::ptrdiff_t position, double value) {
    static_cast<T*>(values)[position] = static_cast<T>(value);
  }
};

/// The table of types, with a row for each Precision.
inline constexpr std::tuple kTypes = {TypeRow<float>(Precision::kFloat, "float", 0x7FA5A5A5),
                                      TypeRow<double>(Precision::kDouble, "double", 0x7FF4A5A5A5A5A5A5)};

template <class T, class... Known>
constexpr Precision precisionIn(const std::tuple<TypeRow<Known>...>& types) {
  static_assert((std::is_same_v<T, Known> || ...), "gpuconform has no precision of this type");
  return std::get<TypeRow<T>>(types).precision;
}

inline constexpr auto kFormats =
    std::apply([](const auto&... rows) { return tableBy(&Format::precision, std::array{Format(rows)...}); }, kTypes);
static_assert(kFormats.size() == std::size(kPrecisions));

}  // namespace detail

template <class T>
inline constexpr Precision kPrecisionOf = detail::precisionIn<std::remove_cv_t<T>>(detail::kTypes);

constexpr const Format& formatOf(Precision precision) { return rowOf(detail::kFormats, precision); }
inline Names namesOf(Precision /*tag*/) { return namesIn(detail::kFormats); }

/// Calls `function` with a zero of the C++ type of `precision`. It is built once for each type, so it is for inner
/// loops.
template <std::size_t kRow = 0, class Function>
decltype(auto) withType(Precision precision, Function function) {
  using T = typename std::tuple_element_t<kRow, decltype(detail::kTypes)>::Type;
  if constexpr (kRow + 1 < std::size(kPrecisions)) {
    return precision == kPrecisionOf<T> ? function(T{}) : withType<kRow + 1>(precision, std::move(function));
  } else {
    return function(T{});
  }
}

template <class Real>
double roundTo(Precision precision, Real value) {
  return withType(precision, [&]<class T>(T) -> double { return static_cast<T>(value); });
}

/// The length of the significand of a finite value, without its trailing zeros; 0 for zero.
int significantBits(double value);

/// The value of the lowest set bit of a finite, non-zero value.
double lowestBit(double value);

/// The distance from `value` to the next number of larger magnitude.
double ulpOf(Precision precision, double value);

/// A zero of the same sign if `value` is subnormal, and else the value.
double flushedToZero(Precision precision, double value);

/// The fewest digits that tell `value` from the other numbers of the precision.
std::string shortestText(Precision precision, double value);

/// Equal, or both NaN.
template <class Real>
bool sameValue(Real left, Real right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

}  // namespace gpuconform
