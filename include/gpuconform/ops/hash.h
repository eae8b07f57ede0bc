#pragma once

#include "gpuconform/deprecated.h"
#include "src/support/hash.h"

GPUCONFORM_DEPRECATED_HEADER
