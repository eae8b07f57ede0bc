#pragma once

#include "gpuconform/deprecated.h"
#include "src/engine/check.h"

GPUCONFORM_DEPRECATED_HEADER
