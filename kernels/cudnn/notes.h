#pragma once

#include <cudnn.h>

#include <string>
#include <vector>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/traits.h"

namespace gpuconform::cudnn {

/// What an engine of the graph API is held to.
struct Declaration {
  Traits traits;
  std::string remark;  ///< names a note that the engine lacks, and is judged by all the same
};

Declaration declarationOf(const Case& anyCase, Index engine, std::vector<cudnnBackendNumericalNote_t> notes);

}  // namespace gpuconform::cudnn
