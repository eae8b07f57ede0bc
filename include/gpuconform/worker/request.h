#pragma once

#include "gpuconform/deprecated.h"
#include "src/engine/request.h"

GPUCONFORM_DEPRECATED_HEADER
