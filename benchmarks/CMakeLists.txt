add_library(gpuconform_peers STATIC
  detection/model_peers.cpp detection/peers.cpp detection/row_kernels.cpp detection/specimen.cpp)
gpuconform_set_flags(gpuconform_peers)
target_link_libraries(gpuconform_peers PUBLIC
  gpuconform::oracle gpuconform::worker nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)

add_executable(gpuconform-specimens
  detection/correct.cpp detection/faults.cpp detection/faulty.cpp detection/main.cpp detection/narrow.cpp detection/pairs.cpp
  detection/rows.cpp)
gpuconform_set_flags(gpuconform-specimens)
target_link_libraries(gpuconform-specimens PRIVATE gpuconform_peers)
add_test(NAME detection.quick
  COMMAND ${GPUCONFORM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/detection/run.py --quick --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_tests_properties(detection.quick PROPERTIES LABELS benchmark COST 100) # a long test, so it starts early

add_executable(gpuconform-mutants mutation/checkers.cpp mutation/main.cpp mutation/targets.cpp mutation/witness.cpp)
gpuconform_set_flags(gpuconform-mutants)
target_link_libraries(gpuconform-mutants PRIVATE gpuconform_peers gpuconform_suites ${gpuconform_fmt} ${CMAKE_DL_LIBS})
add_test(NAME mutation.quick
  COMMAND ${GPUCONFORM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/mutation/run.py --step 30 --shapes 300 --terms 1e7 --target 0.95
    --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} --work ${CMAKE_CURRENT_BINARY_DIR}/mutants)
set_tests_properties(mutation.quick PROPERTIES LABELS benchmark)
if(NOT DEFINED ENV{CI})
  set_tests_properties(mutation.quick PROPERTIES SKIP_REGULAR_EXPRESSION "No module named 'universalmutator'")
endif()

add_executable(gpuconform-timer speed/timer.cpp)
gpuconform_set_flags(gpuconform-timer)
target_link_libraries(gpuconform-timer PRIVATE gpuconform::engine nlohmann_json::nlohmann_json ${gpuconform_fmt})
# It shows that every part still runs, and holds none to its target.
add_test(NAME speed.quick COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/speed/run.py --quick --host --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  --parts verdicts,stages,listing,rerun,scaling --tiers smoke -- --subject openblas)
set_tests_properties(speed.quick PROPERTIES LABELS benchmark ENVIRONMENT_MODIFICATION GPUCONFORM_REQUIRE_GPU=unset:)

if(GPUCONFORM_HAS_CUDNN)
  add_executable(gpuconform-sorting sorting.cpp)
  gpuconform_set_flags(gpuconform-sorting)
  target_link_libraries(gpuconform-sorting PRIVATE gpuconform_cuda_subjects gpuconform::oracle)
  add_test(NAME gpu.sorting COMMAND gpuconform-sorting)
  set_tests_properties(gpu.sorting PROPERTIES LABELS gpu RESOURCE_GROUPS gpus:1 FAIL_REGULAR_EXPRESSION " NO "
    SKIP_REGULAR_EXPRESSION "cudaErrorInsufficientDriver;cudaErrorNoDevice")
endif()
