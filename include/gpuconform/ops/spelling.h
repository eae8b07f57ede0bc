#pragma once

#include "gpuconform/deprecated.h"
#include "src/support/spelling.h"

GPUCONFORM_DEPRECATED_HEADER
