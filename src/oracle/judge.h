#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/oracle/oracle.h"

namespace gpuconform {

/// Applies the pass rule to `output`, which is in the storage that the case describes.
Judgement judge(const Reference& reference, const Array& output, const Standard& standard);

/// Whether the values of a judgement would fail under another standard.
bool wouldFail(const Reference& reference, const Array& values, const Standard& standard);

/// The lines that show one bad element and say where the others are.
std::vector<std::string> detailsOf(const Reference& reference, const Judgement& judgement);

/// Empty if no single element is to blame.
std::optional<BadMap> mapOf(const Judgement& judgement);

}  // namespace gpuconform
