gpuconform_add_layer(reference
  SOURCES
    divider.cpp plain_sum_sample.cpp reference.cpp sum.cpp
    conv_backward_filter.cpp gemm.cpp int_divide.cpp modulus.cpp spgemm.cpp spmm.cpp spmv.cpp syrk.cpp
  USES gpuconform::ops
  USES_PRIVATELY $<BUILD_INTERFACE:Eigen3::Eigen> OpenMP::OpenMP_CXX)

# A test that links the matchers may use Eigen too, built for other vector units. The two must share no symbol.
target_compile_definitions(gpuconform_reference PRIVATE Eigen=GpuconformEigen)

if(GPUCONFORM_NATIVE)
  target_compile_options(gpuconform_reference PRIVATE -march=native)
endif()
# GCC 12 warns about its own AVX-512 headers.
target_compile_options(gpuconform_reference PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
