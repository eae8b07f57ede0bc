gpuconform_add_layer(ops
  SOURCES
    arithmetic_class.cpp case.cpp case_text.cpp family_facts.cpp fields.cpp op.cpp operand.cpp type_check.cpp
    convolution.cpp division_op.cpp row_op.cpp
    attention.cpp conv_backward_data.cpp conv_backward_filter.cpp conv_forward.cpp gemm.cpp norms.cpp reduce.cpp scan.cpp
    softmax.cpp spgemm.cpp spmm.cpp spmv.cpp syrk.cpp unary.cpp variant_name.cpp
  USES_PRIVATELY OpenMP::OpenMP_CXX)
gpuconform_allow_vectors(ops)
