#pragma once

#include "gpuconform/deprecated.h"
#include "src/inputs/read_case.h"

GPUCONFORM_DEPRECATED_HEADER
