#pragma once

// Marks for what earlier releases installed and is no longer part of the interface. It keeps working.
// Define GPUCONFORM_ALLOW_DEPRECATED to silence them.

#ifdef GPUCONFORM_ALLOW_DEPRECATED
#define GPUCONFORM_DEPRECATED(advice)
#define GPUCONFORM_DEPRECATED_HEADER
#else
#define GPUCONFORM_DEPRECATED(advice) [[deprecated(advice)]]
// A message and not a warning, so that -Werror lets it through.
#define GPUCONFORM_DEPRECATED_HEADER _Pragma("message(\"this header of gpuconform is deprecated: it is internal\")")
#endif
