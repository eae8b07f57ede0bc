#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gpuconform {

/// The words for an enum, in the order of its enumerators. Each such enum has a `namesOf` overload beside it.
using Names = std::vector<std::string_view>;

/// The position of `word` in `names`, in any letter case. Throws an InputError that offers the nearest name.
std::size_t findName(const Names& names, std::string_view word, std::string_view what);

template <class Enum>
std::string_view nameOf(Enum value) {
  return namesOf(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
Enum parseName(std::string_view word, std::string_view what) {
  return static_cast<Enum>(findName(namesOf(Enum{}), word, what));
}

}  // namespace gpuconform
