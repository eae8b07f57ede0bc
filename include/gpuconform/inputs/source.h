#pragma once

#include "gpuconform/deprecated.h"
#include "src/inputs/source.h"

GPUCONFORM_DEPRECATED_HEADER
