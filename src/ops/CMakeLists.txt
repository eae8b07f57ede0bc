gpuconform_add_layer(ops
  SOURCES
    arithmetic_class.cpp case.cpp case_text.cpp family_facts.cpp fields.cpp op.cpp operand.cpp type_check.cpp
    conv_backward_filter.cpp division_op.cpp gemm.cpp spgemm.cpp spmm.cpp spmv.cpp syrk.cpp
  USES_PRIVATELY OpenMP::OpenMP_CXX)
