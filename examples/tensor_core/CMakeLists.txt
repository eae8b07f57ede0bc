cmake_minimum_required(VERSION 3.25)
project(wmma_gemm LANGUAGES CXX CUDA)

find_package(gpuconform REQUIRED COMPONENTS cuda_worker)

add_executable(wmma_gemm wmma_gemm.cu worker.cpp)
target_link_libraries(wmma_gemm PRIVATE gpuconform::cuda_worker)

enable_testing()
gpuconform_add_test(wmma_gemm ARGS --require-gpu)
