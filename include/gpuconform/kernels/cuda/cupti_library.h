#pragma once

#include "gpuconform/deprecated.h"
#include "kernels/cuda/cupti_library.h"

GPUCONFORM_DEPRECATED_HEADER
