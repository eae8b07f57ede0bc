# The project's own kernels once more, as a careless build would compile them.
set_source_files_properties(${gpuconform_SOURCE_DIR}/kernels/thrust/thrust.cpp PROPERTIES
  LANGUAGE CUDA COMPILE_OPTIONS --use_fast_math)
add_executable(gpuconform-faulty-cuda-worker faulty_worker.cu ${gpuconform_SOURCE_DIR}/kernels/thrust/thrust.cpp)
gpuconform_set_flags(gpuconform-faulty-cuda-worker)
target_link_libraries(gpuconform-faulty-cuda-worker PRIVATE gpuconform_kernel_headers gpuconform::cuda_worker CUDA::cublas)

foreach(topic real_faults trace)
  add_test(NAME gpu.${topic} COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(gpu.${topic} PROPERTIES
    LABELS gpu RESOURCE_GROUPS gpus:1 ENVIRONMENT GPUCONFORM=$<TARGET_FILE:gpuconform> SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped")
endforeach()

# Plain library calls that confirm the entries of known-faults.yaml. docs/findings.md says how to run them.
foreach(name cublas_emulation cublaslt_empty cudnn_engine cusparse_spmm)
  add_executable(reproduce_${name} reproducers/${name}.cpp)
  gpuconform_set_flags(reproduce_${name})
  target_link_libraries(reproduce_${name} PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cublasLt CUDA::cusparse gpuconform_cudnn)
endforeach()
