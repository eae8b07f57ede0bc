add_executable(gpuconform_core_tests
  blind_spot_test.cpp cases_test.cpp classes_test.cpp correct_orders_test.cpp diagnosis_test.cpp division_rule_test.cpp
  fast_paths_test.cpp narrow_rule_test.cpp orders.cpp own_data_test.cpp reference_fault_test.cpp reference_test.cpp
  regressions_test.cpp row_reference_test.cpp row_rule_test.cpp settings_test.cpp special_values_test.cpp
  spreading_test.cpp structure_test.cpp sum_rule_test.cpp tables_test.cpp tensor_core_test.cpp)
gpuconform_set_flags(gpuconform_core_tests)
# The time goes into the libraries, so optimising the tests would only slow the build.
target_compile_options(gpuconform_core_tests PRIVATE -O0)
set_source_files_properties(orders.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(gpuconform_core_tests PRIVATE gpuconform_suites fmt::fmt GTest::gmock_main OpenMP::OpenMP_CXX)

add_test(NAME core COMMAND gpuconform_core_tests)
# On a busy machine, spinning threads make these tests several times slower.
set_tests_properties(core PROPERTIES LABELS unit ENVIRONMENT OMP_WAIT_POLICY=passive COST 100)

add_executable(gpuconform_coverage_tests coverage_test.cpp)
gpuconform_set_flags(gpuconform_coverage_tests)
target_compile_options(gpuconform_coverage_tests PRIVATE -O0)
target_link_libraries(gpuconform_coverage_tests PRIVATE gpuconform_suites fmt::fmt GTest::gmock_main)
add_test(NAME coverage COMMAND gpuconform_coverage_tests)
set_tests_properties(coverage PROPERTIES LABELS unit ENVIRONMENT OMP_WAIT_POLICY=passive)

# `core` uses the widest vector unit of this CPU. These use the narrower ones, less the slowest tests.
foreach(unit baseline avx2)
  add_test(NAME core.${unit} COMMAND gpuconform_core_tests --gtest_filter=-CorrectOrders.*:BlindSpot.*:*Tier*)
  set_tests_properties(core.${unit} PROPERTIES
    LABELS unit ENVIRONMENT "OMP_WAIT_POLICY=passive;GPUCONFORM_VECTOR_UNIT=${unit}")
endforeach()

foreach(unit Avx2 Avx512)
  if(TARGET gpuconform_tile_product_${unit})
    string(TOLOWER core.${unit}_shares_no_code name)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DUNIT=${unit}
      -DOBJECT=$<TARGET_OBJECTS:gpuconform_tile_product_${unit}> -P ${CMAKE_CURRENT_SOURCE_DIR}/shared_symbols.cmake)
    set_tests_properties(${name} PROPERTIES LABELS unit)
  endif()
endforeach()
