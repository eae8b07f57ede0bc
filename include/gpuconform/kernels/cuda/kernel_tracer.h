#pragma once

#include "gpuconform/deprecated.h"
#include "kernels/cuda/kernel_tracer.h"

GPUCONFORM_DEPRECATED_HEADER
