gpuconform_add_layer(ops
  SOURCES
    case.cpp case_text.cpp fields.cpp op.cpp
    conv_backward_filter.cpp division_op.cpp gemm.cpp spgemm.cpp spmm.cpp spmv.cpp syrk.cpp
  USES_PRIVATELY OpenMP::OpenMP_CXX)
