#pragma once

#include <bit>
#include <cstdint>
#include <tuple>

namespace gpuconform {

/// The signed integer that has the size of T.
template <class T>
using BitsOf = std::tuple_element_t<std::countr_zero(sizeof(T)),
                                    std::tuple<std::int8_t, std::int16_t, std::int32_t, std::int64_t>>;

}  // namespace gpuconform
