#pragma once

#include "gpuconform/deprecated.h"
#include "src/worker/protocol.h"

GPUCONFORM_DEPRECATED_HEADER
