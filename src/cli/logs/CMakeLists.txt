gpuconform_add_layer(logs
  SOURCES
    blas_storage.cpp convolution.cpp cublas.cpp cublaslt.cpp cudnn_graph.cpp cudnn_legacy.cpp log_entry.cpp
    log_syntax.cpp read_log.cpp workload.cpp
  USES gpuconform::inputs)
