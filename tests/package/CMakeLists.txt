add_executable(gpuconform_matcher_tests matchers_test.cpp)
gpuconform_set_flags(gpuconform_matcher_tests)
target_compile_options(gpuconform_matcher_tests PRIVATE -O0) # only to build it sooner
target_link_libraries(gpuconform_matcher_tests PRIVATE gpuconform::matchers gpuconform::engine GTest::gmock_main)
add_test(NAME matchers COMMAND gpuconform_matcher_tests)
set_tests_properties(matchers PROPERTIES LABELS unit)

add_test(NAME package.setup COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_setup.py)
set_tests_properties(package.setup PROPERTIES LABELS package)

set(ways installed_worker installed_matchers fetched_worker archive python_package)
if(GPUCONFORM_HAS_CUDA)
  list(APPEND ways installed_cuda_worker)
endif()
if(PROJECT_BINARY_DIR STREQUAL ${PROJECT_SOURCE_DIR}/build) # where the scripts build
  list(APPEND ways readme)
endif()
foreach(way IN LISTS ways)
  add_test(NAME package.${way}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/follow_docs.sh ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(package.${way} PROPERTIES
    LABELS package SKIP_RETURN_CODE 77 ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CUDACXX=${CMAKE_CUDA_COMPILER}")
endforeach()
set_tests_properties(package.python_package PROPERTIES COST 200) # a long test, so it starts early
if(readme IN_LIST ways)
  set_tests_properties(package.readme PROPERTIES RUN_SERIAL ON) # it configures the build again
endif()
