#pragma once

#include "gpuconform/deprecated.h"
#include "gpuconform/ops/layout.h"
#include "src/support/blocks.h"

GPUCONFORM_DEPRECATED_HEADER
