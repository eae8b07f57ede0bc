add_subdirectory(logs)

add_executable(gpuconform
  check.cpp conclusion.cpp diff.cpp doctor.cpp hunt.cpp hunt_findings.cpp import.cpp lanes.cpp main.cpp options.cpp
  own_cases.cpp report.cpp rerun_line.cpp run.cpp run_set_up.cpp selection.cpp shrink.cpp warnings.cpp)
gpuconform_set_flags(gpuconform)
target_compile_definitions(gpuconform PRIVATE GPUCONFORM_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpuconform PRIVATE
  gpuconform_suites gpuconform::doctor gpuconform::logs gpuconform::page CLI11::CLI11 ${gpuconform_fmt})
