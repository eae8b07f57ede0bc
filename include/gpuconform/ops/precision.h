#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "gpuconform/ops/minifloat.h"
#include "gpuconform/ops/names.h"
#include "gpuconform/ops/table.h"

namespace gpuconform {

enum class Precision : std::uint8_t { kFloat, kDouble, kHalf, kBfloat16, kE4m3, kE5m2, kInt8, kInt32 };

/// The wide types, in which the host computes. A plain array, since programs may take it for a pointer.
inline constexpr Precision kPrecisions[] = {Precision::kFloat, Precision::kDouble};  // NOLINT(*-c-arrays)

/// Those that the inputs of a case may have.
inline constexpr std::array kInputTypes = {Precision::kFloat,    Precision::kDouble, Precision::kHalf,
                                           Precision::kBfloat16, Precision::kE4m3,   Precision::kE5m2,
                                           Precision::kInt8};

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
  /// The bits of memory that a subject must not rely on. They are a signalling NaN, if the type has one: a value
  /// computed from them is NaN, and any arithmetic changes them, so "read and written back" differs from "never
  /// written".
  std::uint64_t poison = 0;
  double (*decode)(const void* values, std::ptrdiff_t position) = nullptr;
  void (*encode)(void* values, std::ptrdiff_t position, double value) = nullptr;
  Precision accumulator = {};    ///< in which products of this type are added up; also the type of alpha and beta
  Precision defaultOutput = {};  ///< of a case with inputs of this type

  [[nodiscard]] constexpr bool isInteger() const { return !hasNan; }
  [[nodiscard]] constexpr bool isNarrowFloat() const { return bytes < 4 && !isInteger(); }

  /// If not, a right result may have the bits of the poison.
  [[nodiscard]] constexpr bool hasSparePoison() const { return hasInfinity; }
};

/// The nearest T. Integers saturate, and take NaN for 0.
template <class T>
T nearest(double value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    const double whole = std::isnan(value) ? 0 : std::nearbyint(value);
    return whole < Limits::min() ? Limits::min() : (whole > Limits::max() ? Limits::max() : static_cast<T>(whole));
  } else {
    return static_cast<T>(value);
  }
}

namespace detail {

constexpr double twoToThe(int exponent) {
  double power = 1;
  for (int i = 0; i < (exponent < 0 ? -exponent : exponent); ++i) power *= exponent < 0 ? 0.5 : 2;
  return power;
}

/// The members of a Format that follow from the bits of T.
template <class T>
constexpr Format rangeOf() {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return {sizeof(T),     Limits::digits, Limits::max_exponent, Limits::epsilon() / 2, Limits::denorm_min(),
            Limits::min(), Limits::max()};
  } else if constexpr (std::is_integral_v<T>) {
    return {sizeof(T), Limits::digits, Limits::digits, twoToThe(-Limits::digits), 1, 1, Limits::max(), false, false};
  } else {
    const int bits = T::kFractionBits + 1;
    const int maxExponent = T::kBias + (T::kHasInfinity ? 1 : 2);
    const double largest = twoToThe(maxExponent) - twoToThe(maxExponent - bits) * (T::kHasInfinity ? 1 : 2);
    return {
        sizeof(T), bits,           maxExponent, twoToThe(-bits), twoToThe(2 - T::kBias - bits), twoToThe(1 - T::kBias),
        largest,   T::kHasInfinity};
  }
}

/// The format of the C++ type T.
template <class T>
struct TypeRow : Format {
  using Type = T;

  constexpr TypeRow(Precision itsPrecision, std::string_view itsName, std::uint64_t itsPoison, Precision itsAccumulator,
                    Precision itsOutput)
      : Format(rangeOf<T>()) {
    precision = itsPrecision;
    name = itsName;
    poison = itsPoison;
    decode = load;
    encode = store;
    accumulator = itsAccumulator;
    defaultOutput = itsOutput;
  }

  static double load(const void* values, std::ptrdiff_t position) { return static_cast<const T*>(values)[position]; }
  static void store(void* values, std::ptrdiff_t position, double value) {
    static_cast<T*>(values)[position] = nearest<T>(value);
  }
};

/// The table of types, with a row for each Precision in its order: name, poison, accumulator and default output.
inline constexpr std::tuple kTypes = {
    TypeRow<float>(Precision::kFloat, "float", 0x7FA5A5A5, Precision::kFloat, Precision::kFloat),
    TypeRow<double>(Precision::kDouble, "double", 0x7FF4A5A5A5A5A5A5, Precision::kDouble, Precision::kDouble),
    TypeRow<Half>(Precision::kHalf, "half", 0x7DA5, Precision::kFloat, Precision::kHalf),
    TypeRow<Bfloat16>(Precision::kBfloat16, "bfloat16", 0x7FA5, Precision::kFloat, Precision::kBfloat16),
    TypeRow<E4m3>(Precision::kE4m3, "e4m3", 0xFF, Precision::kFloat, Precision::kBfloat16),
    TypeRow<E5m2>(Precision::kE5m2, "e5m2", 0xFD, Precision::kFloat, Precision::kBfloat16),
    TypeRow<std::int8_t>(Precision::kInt8, "int8", 0xA5, Precision::kInt32, Precision::kInt32),
    TypeRow<std::int32_t>(Precision::kInt32, "int32", 0x7FA5A5A5, Precision::kInt32, Precision::kInt32)};

inline constexpr auto kFormats = std::apply([](const auto&... rows) { return std::array{Format(rows)...}; }, kTypes);

template <std::size_t kEnd, std::size_t kRow = 0, class Function>
decltype(auto) withTypeOfRow(Precision precision, Function& function) {
  static_assert(kFormats[kRow].precision == static_cast<Precision>(kRow));
  using T = typename std::tuple_element_t<kRow, decltype(kTypes)>::Type;
  if constexpr (kRow + 1 < kEnd) {
    if (precision != kFormats[kRow].precision) return withTypeOfRow<kEnd, kRow + 1>(precision, function);
  } else if (precision != kFormats[kRow].precision) {
    throw std::logic_error("the host does not compute in this type");
  }
  return function(T{});
}

template <class T, class Types = std::remove_const_t<decltype(kTypes)>>
inline constexpr bool kHasRow = false;
template <class T, class... Known>
inline constexpr bool kHasRow<T, std::tuple<TypeRow<Known>...>> = (std::is_same_v<T, Known> || ...);

}  // namespace detail

/// The type of the table that has the bits of T. Specialise it to use another library's types:
/// template <> struct gpuconform::SameBits<Eigen::half> { using Type = Half; };
template <class T>
struct SameBits {
  using Type = T;
};

template <class T>
concept HasPrecision = detail::kHasRow<typename SameBits<std::remove_cv_t<T>>::Type>;

template <class T>
inline constexpr Precision kPrecisionOf = [] {
  static_assert(HasPrecision<T>, "gpuconform has no precision of this type");
  return std::get<detail::TypeRow<typename SameBits<std::remove_cv_t<T>>::Type>>(detail::kTypes).precision;
}();

template <Precision kPrecision>
using TypeOf = typename std::tuple_element_t<static_cast<std::size_t>(kPrecision), decltype(detail::kTypes)>::Type;

constexpr const Format& formatOf(Precision precision) { return rowOf(detail::kFormats, precision); }

inline Names namesOf(Precision /*tag*/) { return namesIn(detail::kFormats); }

inline Names inputTypeNames() {
  Names names;
  for (const Precision type : kInputTypes) names.push_back(formatOf(type).name);
  return names;
}

constexpr bool isWide(Precision precision) { return static_cast<std::size_t>(precision) < std::size(kPrecisions); }

constexpr bool isFp8(Precision precision) {
  return formatOf(precision).isNarrowFloat() && formatOf(precision).bytes == 1;
}

/// The wide type that holds the values of `precision`, and those of its accumulator, exactly.
constexpr Precision wideTypeOf(Precision precision) {
  return formatOf(precision).isInteger() ? Precision::kDouble : formatOf(precision).accumulator;
}

/// Calls `function` with a zero of the C++ type of a wide `precision`. It is built for each, so it is for inner loops.
template <class Function>
decltype(auto) withType(Precision precision, Function function) {
  return detail::withTypeOfRow<std::size(kPrecisions)>(precision, function);
}

/// The same for every type, and so for loops that only move or convert values.
template <class Function>
decltype(auto) withAnyType(Precision precision, Function function) {
  return detail::withTypeOfRow<detail::kFormats.size()>(precision, function);
}

template <class Real>
double roundTo(Precision precision, Real value) {
  if (isWide(precision)) return withType(precision, [&]<class T>(T) -> double { return static_cast<T>(value); });
  alignas(double) std::array<std::byte, sizeof(double)> element;
  formatOf(precision).encode(element.data(), 0, static_cast<double>(value));
  return formatOf(precision).decode(element.data(), 0);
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
