# What a worker program links.
gpuconform_add_layer(worker
  SOURCES
    call.cpp guarded_buffer.cpp host_device.cpp options.cpp run_guarded.cpp serve.cpp server.cpp shared_memory.cpp
    subjects.cpp transfers.cpp variant_shelf.cpp
  USES gpuconform::ops
  USES_PRIVATELY $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
