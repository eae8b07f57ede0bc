#pragma once

#include "gpuconform/deprecated.h"
#include "src/support/text_file.h"

GPUCONFORM_DEPRECATED_HEADER
