#pragma once

#include "gpuconform/deprecated.h"
#include "src/engine/client.h"

GPUCONFORM_DEPRECATED_HEADER
