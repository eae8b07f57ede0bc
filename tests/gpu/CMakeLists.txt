# The project's own kernels once more, as a careless build would compile them.
set_source_files_properties(${gpuconform_SOURCE_DIR}/kernels/thrust/thrust.cpp PROPERTIES
  LANGUAGE CUDA COMPILE_OPTIONS --use_fast_math)
add_executable(gpuconform-faulty-cuda-worker faulty_worker.cu ${gpuconform_SOURCE_DIR}/kernels/thrust/thrust.cpp)
gpuconform_set_flags(gpuconform-faulty-cuda-worker)
target_link_libraries(gpuconform-faulty-cuda-worker PRIVATE gpuconform::cuda_worker CUDA::cublas)

add_executable(gpuconform-limited-cuda-worker limited_gpu.cpp ${gpuconform_SOURCE_DIR}/kernels/cuda_worker.cpp)
gpuconform_set_flags(gpuconform-limited-cuda-worker)
target_link_libraries(gpuconform-limited-cuda-worker PRIVATE gpuconform_cuda_subjects)
foreach(function cudaDeviceGetAttribute cudaDeviceGetDefaultMemPool cudaFuncGetAttributes cudaMallocAsync)
  target_link_options(gpuconform-limited-cuda-worker PRIVATE LINKER:--wrap=${function})
endforeach()

foreach(topic found libraries real_faults stresses trace)
  add_test(NAME gpu.${topic} COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(gpu.${topic} PROPERTIES
    LABELS gpu RESOURCE_GROUPS gpus:1 ENVIRONMENT GPUCONFORM=$<TARGET_FILE:gpuconform> SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped")
endforeach()

add_executable(gpuconform_transfer_tests transfers_test.cpp)
gpuconform_set_flags(gpuconform_transfer_tests)
target_link_libraries(gpuconform_transfer_tests PRIVATE gpuconform::cuda_worker GTest::gtest_main)
add_test(NAME gpu.transfers COMMAND gpuconform_transfer_tests)
set_tests_properties(gpu.transfers PROPERTIES LABELS gpu RESOURCE_GROUPS gpus:1 SKIP_REGULAR_EXPRESSION "SKIPPED")

add_executable(gpuconform_contract_tests contracts_test.cpp conversions_test.cpp stand_in_libraries.cpp)
gpuconform_set_flags(gpuconform_contract_tests)
target_compile_options(gpuconform_contract_tests PRIVATE -O0)
target_link_libraries(gpuconform_contract_tests PRIVATE gpuconform_cuda_subjects GTest::gmock_main)
target_link_options(gpuconform_contract_tests PRIVATE LINKER:--wrap=dlopen)
add_test(NAME kernels.contracts COMMAND gpuconform_contract_tests)
set_tests_properties(kernels.contracts PROPERTIES LABELS unit)

# Plain library calls that confirm the entries of known-faults.yaml. docs/findings.md says how to run them.
set(reproducers cublaslt.cpp cudnn_convolution.cpp cudnn_huge_convolution.cu cudnn_softmax.cpp cusparse.cpp
  cusparse_csc_shared_memory.cu cusparse_spmm_values.cpp cusparse_spmv_shared_memory.cu)
if(GPUCONFORM_CUDNN_FRONTEND_INCLUDE_DIR)
  list(APPEND reproducers cudnn_attention.cpp)
endif()
foreach(file IN LISTS reproducers)
  cmake_path(GET file STEM name)
  add_executable(reproduce_${name} reproducers/${file})
  gpuconform_set_flags(reproduce_${name})
  target_link_libraries(reproduce_${name} PRIVATE CUDA::cudart_static CUDA::cublasLt CUDA::cusparse gpuconform_cudnn)
endforeach()
if(TARGET reproduce_cudnn_attention)
  target_include_directories(reproduce_cudnn_attention SYSTEM PRIVATE ${GPUCONFORM_CUDNN_FRONTEND_INCLUDE_DIR})
  target_compile_definitions(reproduce_cudnn_attention PRIVATE CUDNN_FRONTEND_SKIP_JSON_LIB)
  target_compile_options(reproduce_cudnn_attention PRIVATE -O0)
endif()
