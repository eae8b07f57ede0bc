#pragma once

#include <array>
#include <cstddef>

#include "gpuconform/ops/names.h"

namespace gpuconform {

// Tables that say all about each value of an enum in one row, which has a `name`.

/// `rows`, each in the place where rowOf() looks for it.
template <class Row, class Enum, std::size_t kCount>
constexpr std::array<Row, kCount> tableBy(Enum Row::* key, const std::array<Row, kCount>& rows) {
  std::array<Row, kCount> table = rows;
  for (const Row& row : rows) table.at(static_cast<std::size_t>(row.*key)) = row;
  return table;
}

template <class Row, std::size_t kCount, class Enum>
constexpr const Row& rowOf(const std::array<Row, kCount>& table, Enum value) {
  return table.at(static_cast<std::size_t>(value));
}

template <class Row, std::size_t kCount>
Names namesIn(const std::array<Row, kCount>& table) {
  Names names;
  for (const Row& row : table) names.push_back(row.name);
  return names;
}

}  // namespace gpuconform
