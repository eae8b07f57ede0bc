#pragma once

#include <stdexcept>
#include <string>

namespace gpuconform {

/// Each fuzzer defines this. It may refuse the input with an InputError; any other exception is a finding.
void fuzz(const std::string& input);

inline void require(bool property, const char* what) {
  if (!property) throw std::logic_error(what);
}

}  // namespace gpuconform
