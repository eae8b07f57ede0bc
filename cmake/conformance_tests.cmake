# Processes that share a GPU together run slower than one after the other, so CTest gives each test a GPU of its own.
# There is one, until `gpuconform doctor --ctest-resources` writes the file anew.
set(CTEST_RESOURCE_SPEC_FILE ${PROJECT_BINARY_DIR}/gpus.json)
if(NOT EXISTS ${CTEST_RESOURCE_SPEC_FILE})
  file(WRITE ${CTEST_RESOURCE_SPEC_FILE} [=[{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}]}]}]=])
endif()

# One CTest test per op and precision, not per case: a CUDA process takes most of a second to start.
foreach(suite Gemm Syrk Spmv Spmm Spgemm ConvBackwardFilter Modulus IntDivide)
  string(REGEX REPLACE "([a-z])([A-Z])" "\\1_\\2" op ${suite})
  string(TOLOWER ${op} op)
  foreach(precision float double)
    add_test(NAME ${op}.${precision} COMMAND gpuconform --gtest_filter=${precision}/${suite}.*)
    set_tests_properties(${op}.${precision} PROPERTIES LABELS "op:${op};precision:${precision}" RESOURCE_GROUPS gpus:1)
  endforeach()
endforeach()
