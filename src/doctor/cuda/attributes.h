#pragma once

#include "src/doctor/facts.h"

// Neither needs a context, so both work on a device that is busy or full.

namespace gpuconform::doctor {

DeviceAttributes attributesOf(int ordinal);
std::string pciAddressOf(int ordinal);

}  // namespace gpuconform::doctor
