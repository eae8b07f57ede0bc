target_sources(gpuconform_ops PRIVATE array.cpp csr.cpp fingerprint.cpp layout.cpp precision.cpp rows.cpp)
