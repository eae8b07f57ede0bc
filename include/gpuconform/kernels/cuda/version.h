#pragma once

#include <library_types.h>

#include <array>

namespace gpuconform {

/// Major, minor and patch level.
using Version = std::array<int, 3>;

/// That of the library that was loaded, from its function for its properties.
template <class GetProperty>
Version loadedVersion(GetProperty getProperty) {
  Version version{};
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) getProperty(part, &version[part]);
  return version;
}

}  // namespace gpuconform
