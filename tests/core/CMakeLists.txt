add_executable(gpuconform_core_tests
  cases_test.cpp pass_rule_test.cpp reference_test.cpp regressions_test.cpp settings_test.cpp structure_test.cpp)
gpuconform_set_flags(gpuconform_core_tests)
# The time goes into the libraries, so optimising the tests would only slow the build.
target_compile_options(gpuconform_core_tests PRIVATE -O0)
target_link_libraries(gpuconform_core_tests PRIVATE gpuconform_suites fmt::fmt GTest::gmock_main)

add_test(NAME core COMMAND gpuconform_core_tests)
# On a busy machine, spinning threads make these tests several times slower.
set_tests_properties(core PROPERTIES LABELS unit ENVIRONMENT OMP_WAIT_POLICY=passive)
