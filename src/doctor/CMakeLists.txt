gpuconform_add_layer(doctor
  SOURCES examine.cpp examiner.cpp findings.cpp json.cpp peaks.cpp remedies.cpp text.cpp worker_checks.cpp
  USES gpuconform::engine gpuconform::report nlohmann_json::nlohmann_json)

if(GPUCONFORM_HAS_CUDA AND GPUCONFORM_WORKERS)
  add_subdirectory(cuda)
endif()
