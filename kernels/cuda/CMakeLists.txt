# What a CUDA worker links.
gpuconform_add_layer(cuda_worker
  SOURCES cuda_device.cpp fenced_memory.cpp pinned_region.cpp status.cpp
  USES gpuconform::worker CUDA::cudart_static)

# Another project that includes this one may not have enabled the CUDA language.
if(GPUCONFORM_WORKERS)
  target_sources(gpuconform_cuda_worker PRIVATE stress.cu transfer_kernels.cu)
else()
  target_sources(gpuconform_cuda_worker PRIVATE missing_kernels.cpp)
endif()

# The probes need CUPTI's headers. They load the library themselves, and only when they are asked for.
set(cupti_extras ${CUDAToolkit_BIN_DIR}/../extras/CUPTI)
find_path(GPUCONFORM_CUPTI_INCLUDE_DIR cupti_activity.h
  PATHS ${CUDAToolkit_INCLUDE_DIRS} ${cupti_extras}/include NO_DEFAULT_PATH)
find_path(GPUCONFORM_CUPTI_LIBRARY_DIR libcupti.so.${CUDAToolkit_VERSION_MAJOR}
  PATHS ${CUDAToolkit_LIBRARY_DIR} ${cupti_extras}/lib64 NO_DEFAULT_PATH)
if(GPUCONFORM_CUPTI_INCLUDE_DIR AND GPUCONFORM_CUPTI_LIBRARY_DIR)
  target_sources(gpuconform_cuda_worker PRIVATE cupti_library.cpp kernel_tracer.cpp)
  target_include_directories(gpuconform_cuda_worker SYSTEM PRIVATE ${GPUCONFORM_CUPTI_INCLUDE_DIR})
  target_compile_definitions(gpuconform_cuda_worker PRIVATE GPUCONFORM_CUPTI_FOLDER="${GPUCONFORM_CUPTI_LIBRARY_DIR}")
endif()
if(GPUCONFORM_CUPTI_LIBRARY_DIR AND EXISTS ${GPUCONFORM_CUPTI_INCLUDE_DIR}/cupti_range_profiler.h)
  target_sources(gpuconform_cuda_worker PRIVATE counter_reader.cpp counter_set.cpp)
  # The profiler's structures hold its results too, and those are left zero.
  set_source_files_properties(counter_reader.cpp counter_set.cpp PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)
else()
  target_sources(gpuconform_cuda_worker PRIVATE missing_probes.cpp)
endif()

if(NOT GPUCONFORM_HAS_CUDNN)
  return()
endif()

# Source properties belong to a folder: here, the file that the host worker compiles as C++ is CUDA.
set_source_files_properties(../thrust/thrust.cpp PROPERTIES LANGUAGE CUDA)
add_library(gpuconform_cuda_subjects STATIC
  ../cublas/cublas.cpp ../cublas/cublaslt.cpp ../cublas/emulation.cpp ../cublas/gemm_ex.cpp ../cublas/lt_algorithm.cpp
  ../cublas/lt_matmul.cpp ../cublas/lt_options.cpp
  ../cudnn/algorithms.cpp ../cudnn/graph.cpp ../cudnn/handle.cpp ../cudnn/knobs.cpp ../cudnn/notes.cpp ../cudnn/softmax.cpp
  ../cub/cub.cu ../cusparse/cusparse.cpp ../math/cuda_math.cu ../thrust/thrust.cpp)
gpuconform_set_flags(gpuconform_cuda_subjects)
# What names no stream then runs on that of its lane, and does not hold up the others.
target_compile_definitions(gpuconform_cuda_subjects PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM=1)
target_link_libraries(gpuconform_cuda_subjects PUBLIC
  gpuconform::cuda_worker CUDA::cublas CUDA::cublasLt CUDA::cusparse gpuconform_cudnn ${gpuconform_fmt}
  ${CMAKE_DL_LIBS})

# Lists the enumerators of a header that start with `prefix`, as {value, "the rest of the name"}, in <prefix>.inc.
function(gpuconform_embed_enum header prefix)
  file(STRINGS ${header} lines REGEX "^ *${prefix}_[A-Za-z0-9_]+[A-Z_ ]* = [0-9]+")
  list(TRANSFORM lines REPLACE "^ *${prefix}_([A-Za-z0-9_]+)[A-Z_ ]* = ([0-9]+).*" "{\\2, \"\\1\"},")
  list(TRANSFORM lines TOLOWER)
  list(JOIN lines "\n" text)
  file(CONFIGURE OUTPUT embedded/${prefix}.inc CONTENT "@text@\n" @ONLY)
endfunction()
find_file(GPUCONFORM_CUBLASLT_HEADER cublasLt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
foreach(prefix CUBLASLT_MATMUL_TILE CUBLASLT_MATMUL_STAGES CUBLASLT_CLUSTER_SHAPE)
  gpuconform_embed_enum(${GPUCONFORM_CUBLASLT_HEADER} ${prefix})
endforeach()
gpuconform_embed_enum(${GPUCONFORM_CUDNN_INCLUDE_DIR}/cudnn_graph.h CUDNN_KNOB_TYPE)
target_include_directories(gpuconform_cuda_subjects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)

# The scripts put the headers of cudnn-frontend into build/cudnn-frontend.
find_path(GPUCONFORM_CUDNN_FRONTEND_INCLUDE_DIR cudnn_frontend.h
  HINTS ${PROJECT_SOURCE_DIR}/build/cudnn-frontend ${GPUCONFORM_CUDNN_INCLUDE_DIR} PATH_SUFFIXES include)
if(GPUCONFORM_CUDNN_FRONTEND_INCLUDE_DIR)
  target_sources(gpuconform_cuda_subjects PRIVATE ../cudnn/frontend.cpp)
  target_include_directories(gpuconform_cuda_subjects SYSTEM PRIVATE ${GPUCONFORM_CUDNN_FRONTEND_INCLUDE_DIR})
  # It only builds graphs, and optimising its headers would take minutes.
  set_source_files_properties(../cudnn/frontend.cpp PROPERTIES COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS CUDNN_FRONTEND_SKIP_JSON_LIB)
else()
  message(STATUS "gpuconform: without cudnn-frontend, cuDNN's norms and attention are not tested")
  target_sources(gpuconform_cuda_subjects PRIVATE ../cudnn/missing_frontend.cpp)
endif()

add_executable(gpuconform-cuda-worker ../cuda_worker.cpp)
gpuconform_set_flags(gpuconform-cuda-worker)
target_link_libraries(gpuconform-cuda-worker PRIVATE gpuconform_cuda_subjects)
