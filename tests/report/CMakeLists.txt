add_executable(gpuconform_report_tests console_test.cpp comparison_test.cpp markdown_test.cpp merge_test.cpp records_test.cpp)
gpuconform_set_flags(gpuconform_report_tests)
# The time goes into the library, so optimising the tests would only slow the build.
target_compile_options(gpuconform_report_tests PRIVATE -O0)
target_compile_definitions(gpuconform_report_tests PRIVATE GPUCONFORM_RECORDS="${CMAKE_CURRENT_SOURCE_DIR}/records")
target_link_libraries(gpuconform_report_tests PRIVATE gpuconform::report GTest::gmock_main)

add_test(NAME report COMMAND gpuconform_report_tests)
set_tests_properties(report PROPERTIES LABELS unit)
