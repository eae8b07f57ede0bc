# Each folder is a project of its own, for users to copy. Here their programs are built against this tree.
add_executable(my_gemm host/my_gemm.cpp)
gpuconform_set_flags(my_gemm)
target_link_libraries(my_gemm PRIVATE gpuconform::worker)
gpuconform_add_test(my_gemm NAME example.my_gemm ARGS --tier smoke LABELS example)
set_property(TEST example.my_gemm APPEND PROPERTY ENVIRONMENT GPUCONFORM_REQUIRE_GPU=0) # it runs on the host

if(GPUCONFORM_HAS_CUDA)
  add_executable(tiled_sgemm cuda/tiled_sgemm.cu cuda/worker.cpp)
  gpuconform_set_flags(tiled_sgemm)
  target_link_libraries(tiled_sgemm PRIVATE gpuconform::cuda_worker)
  add_executable(wmma_gemm tensor_core/wmma_gemm.cu tensor_core/worker.cpp)
  gpuconform_set_flags(wmma_gemm)
  target_link_libraries(wmma_gemm PRIVATE gpuconform::cuda_worker)
endif()

add_executable(product_test matchers/product_test.cpp)
gpuconform_set_flags(product_test)
target_link_libraries(product_test PRIVATE gpuconform::matchers GTest::gtest_main)
