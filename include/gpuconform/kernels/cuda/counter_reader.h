#pragma once

#include "gpuconform/deprecated.h"
#include "kernels/cuda/counter_reader.h"

GPUCONFORM_DEPRECATED_HEADER
