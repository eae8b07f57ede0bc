gpuconform_add_layer(report
  SOURCES caveats.cpp change.cpp comparison.cpp comparison_text.cpp console.cpp markdown.cpp max_share.cpp
          progress_bar.cpp record_folder.cpp record_reader.cpp recorded_run.cpp records.cpp run_header.cpp set_up.cpp
          tally.cpp
  USES gpuconform::verdict
  USES_PRIVATELY nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)

add_subdirectory(page)
