#pragma once

#include <istream>

#include "gpuconform/ops/op.h"

namespace gpuconform {

/// How much a file still holds, to test the claims of its header before anything is allocated.
inline Index bytesLeft(std::istream& file) {
  file.clear();
  const auto here = file.tellg();
  expect(here >= 0, "it is a pipe, and an operand is read more than once; save it to a file");
  const auto end = file.seekg(0, std::ios::end).tellg();
  file.seekg(here);
  return end - here;
}

}  // namespace gpuconform
