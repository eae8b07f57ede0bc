#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/worker/subjects.h"

namespace gpuconform::mutation {

using Run = std::function<void(const Case&, CallFrame&)>;

/// A kernel, and how it is told of a case.
struct Target {
  std::string_view name;  ///< of its file
  std::string_view op;
  Precision type;
  Features features;
  Needs needs;

  /// Takes what a function of the mutants' library has made, or null for the kernel as it was written.
  Run (*bind)(void* kernel);

  [[nodiscard]] bool takes(const Case& anyCase) const;
};

const Target& targetNamed(std::string_view name);

/// In this process. The last operand is written.
void runOnArrays(const Run& run, const Case& anyCase, const std::vector<Array>& operands);

}  // namespace gpuconform::mutation
