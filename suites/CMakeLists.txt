# Objects, not an archive: nothing refers to a suite, so the linker would drop it.
add_library(gpuconform_suites OBJECT
  gemm.cpp syrk.cpp spmv.cpp spmm.cpp spgemm.cpp conv_backward_filter.cpp modulus.cpp int_divide.cpp regressions.cpp
  conv_forward.cpp conv_backward_data.cpp reduce.cpp scan.cpp softmax.cpp norms.cpp attention.cpp unary.cpp
  spaces/attention.cpp spaces/rows.cpp spaces/convolution.cpp spaces/dense.cpp spaces/division.cpp spaces/sparse.cpp)
gpuconform_set_flags(gpuconform_suites)
target_link_libraries(gpuconform_suites PUBLIC gpuconform::fixtures)
