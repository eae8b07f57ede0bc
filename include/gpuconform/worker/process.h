#pragma once

#include "gpuconform/deprecated.h"
#include "src/engine/process.h"

GPUCONFORM_DEPRECATED_HEADER
