#pragma once

#include "gpuconform/deprecated.h"
#include "kernels/cuda/pinned_region.h"

GPUCONFORM_DEPRECATED_HEADER
