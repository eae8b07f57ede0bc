#pragma once

#include "gpuconform/deprecated.h"
#include "kernels/cuda/counter_set.h"

GPUCONFORM_DEPRECATED_HEADER
