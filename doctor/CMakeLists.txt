# What the examiner in kernels/doctor shares with this layer.
add_library(gpuconform_doctor_facts INTERFACE)
gpuconform_publish_folder(gpuconform_doctor_facts INTERFACE)
target_link_libraries(gpuconform_doctor_facts INTERFACE gpuconform::ops nlohmann_json::nlohmann_json)

gpuconform_add_layer(doctor
  SOURCES examine.cpp examiner.cpp findings.cpp json.cpp peaks.cpp remedies.cpp text.cpp worker_checks.cpp
  USES gpuconform_doctor_facts gpuconform::engine gpuconform::report)
