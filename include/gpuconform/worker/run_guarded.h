#pragma once

#include "gpuconform/deprecated.h"
#include "src/worker/run_guarded.h"

GPUCONFORM_DEPRECATED_HEADER
