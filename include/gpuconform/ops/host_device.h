#pragma once

#ifdef __CUDACC__
#define GPUCONFORM_HOST_DEVICE __host__ __device__
#else
#define GPUCONFORM_HOST_DEVICE
#endif
