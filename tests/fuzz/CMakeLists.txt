# libFuzzer targets, for Clang. The parsers are built again here, with coverage and sanitizers.
foreach(layer ops inputs logs verdict report page)
  get_target_property(folder gpuconform_${layer} SOURCE_DIR)
  get_target_property(sources gpuconform_${layer} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    list(APPEND parsers ${source})
  endforeach()
  list(APPEND includes $<TARGET_PROPERTY:gpuconform_${layer},INCLUDE_DIRECTORIES>)
endforeach()

add_library(gpuconform_fuzzed OBJECT ${parsers} entry.cpp small_machine.cpp)
target_include_directories(gpuconform_fuzzed PUBLIC ${includes})
target_compile_options(gpuconform_fuzzed PUBLIC
  -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(gpuconform_fuzzed PUBLIC -fsanitize=fuzzer,address,undefined LINKER:--wrap=sysconf)
target_link_libraries(gpuconform_fuzzed PUBLIC fmt::fmt gpuconform_yaml nlohmann_json::nlohmann_json)

set(GPUCONFORM_FUZZ_SECONDS 45 CACHE STRING "How long each fuzzer runs")

# The target fuzz_<name> runs one fuzzer. It starts from seeds/<name> or the folders given, and keeps what it learns.
function(gpuconform_add_fuzzer name)
  set(seeds ${ARGN})
  if(NOT seeds)
    set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  endif()
  add_executable(${name}_fuzzer ${name}.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE gpuconform_fuzzed)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_target(fuzz_${name} USES_TERMINAL
    COMMAND ${name}_fuzzer -max_total_time=${GPUCONFORM_FUZZ_SECONDS} -timeout=10 -malloc_limit_mb=128
            -artifact_prefix=${name}- ${name} ${seeds})
  add_dependencies(fuzz fuzz_${name})
endfunction()

add_custom_target(fuzz)
foreach(name case_text known_faults matrix_market npy tolerances)
  gpuconform_add_fuzzer(${name})
endforeach()
gpuconform_add_fuzzer(log ${gpuconform_SOURCE_DIR}/tests/inputs/logs)
gpuconform_add_fuzzer(records ${CMAKE_CURRENT_SOURCE_DIR}/seeds/records ${gpuconform_SOURCE_DIR}/tests/report/records)
