#pragma once

#include "gpuconform/deprecated.h"
#include "src/tensor/poison.h"

GPUCONFORM_DEPRECATED_HEADER
