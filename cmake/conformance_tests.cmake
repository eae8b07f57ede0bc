# One CTest test per op and precision, not per case: a CUDA process takes most of a second to start.
foreach(suite Gemm Syrk Spmv Spmm Spgemm ConvBackwardFilter Modulus IntDivide)
  string(REGEX REPLACE "([a-z])([A-Z])" "\\1_\\2" op ${suite})
  string(TOLOWER ${op} op)
  foreach(precision float double)
    add_test(NAME ${op}.${precision} COMMAND gpuconform --gtest_filter=${precision}/${suite}.*)
    # Processes that share a GPU take turns at it, and together run slower than one after the other.
    set_tests_properties(${op}.${precision} PROPERTIES LABELS "op:${op};precision:${precision}" RESOURCE_LOCK gpu)
  endforeach()
endforeach()
