add_executable(gpuconform_input_tests
  case_text_test.cpp check_test.cpp import_test.cpp matrix_market_test.cpp npy_test.cpp source_test.cpp types_test.cpp)
gpuconform_set_flags(gpuconform_input_tests)
target_compile_definitions(gpuconform_input_tests PRIVATE GPUCONFORM_LOGS="${CMAKE_CURRENT_SOURCE_DIR}/logs")
target_compile_options(gpuconform_input_tests PRIVATE -O0) # only to build it sooner
target_link_libraries(gpuconform_input_tests PRIVATE gpuconform::engine gpuconform::logs fmt::fmt GTest::gmock_main)

add_test(NAME inputs COMMAND gpuconform_input_tests)
set_tests_properties(inputs PROPERTIES LABELS unit)
