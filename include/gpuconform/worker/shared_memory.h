#pragma once

#include "gpuconform/deprecated.h"
#include "src/worker/shared_memory.h"

GPUCONFORM_DEPRECATED_HEADER
