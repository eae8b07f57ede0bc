#pragma once

#include "gpuconform/deprecated.h"
#include "src/worker/guarded_buffer.h"

GPUCONFORM_DEPRECATED_HEADER
