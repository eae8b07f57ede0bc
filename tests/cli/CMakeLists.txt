foreach(worker bad_worker hunted_worker many_variants_worker threaded_worker)
  add_executable(gpuconform_${worker} ${worker}.cpp)
  gpuconform_set_flags(gpuconform_${worker})
  target_link_libraries(gpuconform_${worker} PRIVATE gpuconform::worker)
endforeach()
# An optimiser may remove its faults.
target_compile_options(gpuconform_bad_worker PRIVATE -O0)

add_library(gpuconform_slow_raise MODULE slow_raise.cpp)
gpuconform_set_flags(gpuconform_slow_raise)
set_target_properties(gpuconform_slow_raise PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:gpuconform>)

add_test(NAME cli COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME python COMMAND ${pytest} ${PROJECT_SOURCE_DIR}/python/tests)

set(environment
  GPUCONFORM=set:$<TARGET_FILE:gpuconform>
  GPUCONFORM_BAD_WORKER=set:$<TARGET_FILE:gpuconform_bad_worker>
  GPUCONFORM_SEED=unset:
  PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
set_tests_properties(cli python PROPERTIES LABELS end_to_end ENVIRONMENT_MODIFICATION "${environment}")
