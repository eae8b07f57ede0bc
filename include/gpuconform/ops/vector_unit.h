#pragma once

#include "gpuconform/deprecated.h"
#include "src/support/vector_unit.h"

GPUCONFORM_DEPRECATED_HEADER
