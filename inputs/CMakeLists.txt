gpuconform_add_layer(inputs
  SOURCES
    division_recipe.cpp inputs.cpp matrix_market.cpp memory_need.cpp npy.cpp read_case.cpp source.cpp sparse_pattern.cpp sum_recipe.cpp
    logs/blas_storage.cpp logs/convolution.cpp logs/cublas.cpp logs/cublaslt.cpp logs/cudnn_graph.cpp
    logs/cudnn_legacy.cpp logs/log_entry.cpp logs/log_syntax.cpp logs/read_log.cpp logs/workload.cpp
  USES gpuconform::ops
  USES_PRIVATELY OpenMP::OpenMP_CXX)
gpuconform_allow_vectors(inputs)
