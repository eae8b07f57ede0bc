gpuconform_add_layer(report
  SOURCES console.cpp records.cpp run_header.cpp tally.cpp
  USES gpuconform::verdict
  USES_PRIVATELY nlohmann_json::nlohmann_json)
