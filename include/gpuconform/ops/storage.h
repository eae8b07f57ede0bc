#pragma once

#include "gpuconform/deprecated.h"
#include "src/support/storage.h"

GPUCONFORM_DEPRECATED_HEADER
