#pragma once

#include "gpuconform/deprecated.h"
#include "src/worker/transfers.h"

GPUCONFORM_DEPRECATED_HEADER
