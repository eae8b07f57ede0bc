#pragma once

#include "src/oracle/rows/row_reference.h"

// Attention's bounds are wider than a step of its output, so only many elements together show how that is rounded.

namespace gpuconform::rows {

/// Whether every element is the right value cut toward zero, and too many of them for chance are not the nearest.
bool isCutThroughout(const RowReference& reference, const Array& actual);

/// Whether a wide output holds only values of the narrow input type, where many right ones lie well between those.
bool holdsOnlyInputValues(const RowReference& reference, const Array& actual);

}  // namespace gpuconform::rows
