#pragma once

#include <istream>
#include <ostream>

#include "src/inputs/loaded.h"

namespace gpuconform {

/// Reads NumPy's format, versions 1 to 3: either order, either byte order, booleans, integers and floats.
/// Throws an InputError with the cause.
Loaded readNpy(std::istream& file, Precision precision);

/// Writes a dense array, in its logical shape.
void writeNpy(std::ostream& file, const Array& array);

}  // namespace gpuconform
