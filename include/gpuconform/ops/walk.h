#pragma once

#include "gpuconform/deprecated.h"
#include "src/tensor/walk.h"

GPUCONFORM_DEPRECATED_HEADER
