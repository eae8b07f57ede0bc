#pragma once

#include "gpuconform/deprecated.h"
#include "src/ops/triangle.h"

GPUCONFORM_DEPRECATED_HEADER
