add_executable(gpuconform_worker_tests guarded_buffer_test.cpp variants_test.cpp)
gpuconform_set_flags(gpuconform_worker_tests)
target_compile_options(gpuconform_worker_tests PRIVATE -O0) # only to build it sooner
target_link_libraries(gpuconform_worker_tests PRIVATE gpuconform::worker GTest::gmock_main)

add_test(NAME worker COMMAND gpuconform_worker_tests)
set_tests_properties(worker PROPERTIES LABELS unit ENVIRONMENT OMP_WAIT_POLICY=passive)
