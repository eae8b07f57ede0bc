# What a CUDA worker links.
gpuconform_add_layer(cuda_worker
  SOURCES cuda_device.cpp fenced_memory.cpp pinned_region.cpp status.cpp
  USES gpuconform::worker CUDA::cudart_static)

if(NOT GPUCONFORM_HAS_CUDNN)
  return()
endif()

# Source properties belong to a folder: here, the file that the host worker compiles as C++ is CUDA.
set_source_files_properties(../thrust/thrust.cpp PROPERTIES LANGUAGE CUDA)
add_library(gpuconform_cuda_subjects STATIC
  ../cublas/cublas.cpp ../cublas/cublaslt.cpp ../cudnn/cudnn.cpp ../cudnn/graph.cpp ../cusparse/cusparse.cpp
  ../thrust/thrust.cpp)
gpuconform_set_flags(gpuconform_cuda_subjects)
target_link_libraries(gpuconform_cuda_subjects PUBLIC
  gpuconform_kernel_headers gpuconform::cuda_worker CUDA::cublas CUDA::cublasLt CUDA::cusparse gpuconform_cudnn ${gpuconform_fmt})

add_executable(gpuconform-cuda-worker ../cuda_worker.cpp)
gpuconform_set_flags(gpuconform-cuda-worker)
target_link_libraries(gpuconform-cuda-worker PRIVATE gpuconform_cuda_subjects)
