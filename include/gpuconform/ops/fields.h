#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "gpuconform/ops/layout.h"
#include "gpuconform/ops/names.h"
#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// A size that the case must give, unless an operand's file or literal does.
inline constexpr Index kUnset = -1;

/// A type that follows from that of the inputs.
inline constexpr Precision kImpliedType{0xFF};

/// A size, and a number, that follow from other keys.
inline constexpr Index kImpliedSize = -2;
inline constexpr double kImpliedReal = std::numeric_limits<double>::quiet_NaN();

/// A reference to a member of any enum that has names.
struct Choice {
  std::uint8_t* value;
  Names (*names)();
  std::optional<Precision> implied = {};  ///< for a type: what kImpliedType stands for
};

/// A key of the case text, and the member that it stands for. Parsing, printing, shrinking, known faults and the
/// protocol all work on fields, so an op lists its parameters once.
struct Field {
  std::string_view key;
  std::variant<Index*, double*, bool*, Indices*, std::string*, Choice> member;
  std::optional<double> impliedNumber;  ///< what kImpliedSize or kImpliedReal stands for

  template <class T>
  Field(std::string_view name, T& value) : key(name) {
    if constexpr (std::is_enum_v<T>) {
      static_assert(sizeof(T) == 1);
      member = Choice{reinterpret_cast<std::uint8_t*>(&value), [] { return namesOf(T{}); }};
    } else {
      member = &value;
    }
  }

  Field(std::string_view name, Precision& type, Precision implied) : Field(name, type) {
    std::get<Choice>(member).implied = implied;
  }

  template <class Number>
  Field(std::string_view name, Number& number, Number implied)
      : key(name), member(&number), impliedNumber(static_cast<double>(implied)) {}

  [[nodiscard]] std::string text() const;

  /// If other keys decide the value that it has when it is left out: that value.
  [[nodiscard]] std::optional<std::string> impliedText() const;

  /// The value in force of a size, and of a number.
  [[nodiscard]] Index size() const;
  [[nodiscard]] double real() const;

  /// Throws an InputError if `text` is no value of this field.
  void parse(std::string_view text) const;

  template <class T>
  [[nodiscard]] T* as() const {
    return std::holds_alternative<T*>(member) ? std::get<T*>(member) : nullptr;
  }
};

using Fields = std::vector<Field>;

/// Throws an InputError that offers the nearest key if there is no such field.
const Field& findField(const Fields& fields, std::string_view key);

/// The overloads of several lambdas as one function, for std::visit.
template <class... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};
template <class... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

}  // namespace gpuconform
