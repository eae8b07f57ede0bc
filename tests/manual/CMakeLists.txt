add_test(NAME manual COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(manual PROPERTIES
  LABELS end_to_end
  ENVIRONMENT_MODIFICATION "GPUCONFORM=set:$<TARGET_FILE:gpuconform>;PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python")
