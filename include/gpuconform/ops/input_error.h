#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "gpuconform/deprecated.h"

namespace gpuconform {

/// Something that the user wrote is wrong. The message is one line: the place, the cause and the fix.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `action`, and puts `place` in front of any InputError that it throws.
template <class Action>
decltype(auto) withPlace(const std::string& place, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

template <class Action>
GPUCONFORM_DEPRECATED("use withPlace")
decltype(auto) at(const std::string& place, Action action) {
  return withPlace(place, std::move(action));
}

}  // namespace gpuconform
