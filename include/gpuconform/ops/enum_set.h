#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "gpuconform/ops/names.h"

namespace gpuconform {

/// Some values of an enum that has names.
template <class Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> values) {
    for (const Enum value : values) set(value, true);
  }

  /// Throws an InputError for a word that is no `what`.
  static EnumSet named(const std::vector<std::string>& words, std::string_view what) {
    EnumSet parsed;
    for (const std::string& word : words) parsed.set(parseName<Enum>(word, what), true);
    return parsed;
  }

  constexpr EnumSet& set(Enum value, bool isOn) {
    bits_ = isOn ? bits_ | bitOf(value) : bits_ & ~bitOf(value);
    return *this;
  }

  [[nodiscard]] constexpr bool has(Enum value) const { return (bits_ & bitOf(value)) != 0; }
  [[nodiscard]] constexpr bool meets(EnumSet others) const { return (bits_ & others.bits_) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }

  [[nodiscard]] constexpr EnumSet with(EnumSet others) const {
    others.bits_ |= bits_;
    return others;
  }

  [[nodiscard]] constexpr EnumSet without(EnumSet others) const {
    others.bits_ = bits_ & ~others.bits_;
    return others;
  }

  [[nodiscard]] std::vector<Enum> values() const {
    std::vector<Enum> listed;
    for (int bit = 0; bit < 32; ++bit) {
      if ((bits_ >> bit & 1) != 0) listed.push_back(static_cast<Enum>(bit));
    }
    return listed;
  }

  [[nodiscard]] Names names() const {
    Names listed;
    for (const Enum value : values()) listed.push_back(nameOf(value));
    return listed;
  }

  bool operator==(const EnumSet&) const = default;

 private:
  static constexpr std::uint32_t bitOf(Enum value) { return 1U << static_cast<int>(value); }

  std::uint32_t bits_ = 0;
};

}  // namespace gpuconform
