#pragma once

#include "gpuconform/deprecated.h"
#include "kernels/cuda/fenced_memory.h"

GPUCONFORM_DEPRECATED_HEADER
