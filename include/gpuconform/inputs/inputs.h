#pragma once

#include "gpuconform/deprecated.h"
#include "src/inputs/inputs.h"
#include "src/oracle/oracle.h"

GPUCONFORM_DEPRECATED_HEADER
