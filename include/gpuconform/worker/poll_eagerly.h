#pragma once

#include "gpuconform/deprecated.h"
#include "src/worker/poll_eagerly.h"

GPUCONFORM_DEPRECATED_HEADER
