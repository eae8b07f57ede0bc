#pragma once

#include <nlohmann/json.hpp>

#include <type_traits>

#include "src/doctor/facts.h"

// JSON for whatever is made of numbers, strings, named enums, optionals, vectors and types with `eachField`.

namespace gpuconform::doctor {

using Json = nlohmann::ordered_json;

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <class T>
Json toJson(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return nameOf(value);
  } else if constexpr (kIsA<T, std::optional>) {
    return value ? toJson(*value) : Json();
  } else if constexpr (kIsA<T, std::vector>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(toJson(item));
    return list;
  } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
    Json object;
    T::eachField(value, [&](const char* key, const auto& field) { object[key] = toJson(field); });
    return object;
  } else {
    return value;
  }
}

template <class T>
T fromJson(const Json& json) {
  T value{};
  if constexpr (std::is_enum_v<T>) {
    value = parseName<T>(json.get<std::string>(), "name");
  } else if constexpr (kIsA<T, std::optional>) {
    if (!json.is_null()) value = fromJson<typename T::value_type>(json);
  } else if constexpr (kIsA<T, std::vector>) {
    for (const Json& item : json) value.push_back(fromJson<typename T::value_type>(item));
  } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
    T::eachField(value, [&]<class Field>(const char* key, Field& field) { field = fromJson<Field>(json.at(key)); });
  } else {
    json.get_to(value);
  }
  return value;
}

/// Without `indent`, one line. A path or a variable may hold bytes that are not UTF-8.
inline std::string toText(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace gpuconform::doctor
