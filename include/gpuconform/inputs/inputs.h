#pragma once

#include "gpuconform/deprecated.h"
#include "src/inputs/inputs.h"

GPUCONFORM_DEPRECATED_HEADER
