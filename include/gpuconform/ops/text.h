#pragma once

#include "gpuconform/deprecated.h"
#include "src/support/text.h"

GPUCONFORM_DEPRECATED_HEADER
