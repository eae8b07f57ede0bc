#pragma once

#include "gpuconform/ops/case.h"

namespace gpuconform {

/// Throws an InputError, which names the nearest case that makes sense, unless the op, the types and the input family
/// go together. It looks at no size.
void checkTypes(const Case& anyCase);

/// The default first.
std::vector<Precision> outputTypesOf(Precision input);

/// The family of the case if its types can hold that, and else the nearest one that they can.
Family nearestFamily(const Op& op);

}  // namespace gpuconform
