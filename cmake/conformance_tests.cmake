# Processes that share a GPU together run slower than one after the other, so CTest gives each test a GPU of its own.
# There is one, until `gpuconform doctor --ctest-resources` writes the file anew.
set(CTEST_RESOURCE_SPEC_FILE ${PROJECT_BINARY_DIR}/gpus.json)
if(NOT EXISTS ${CTEST_RESOURCE_SPEC_FILE})
  file(WRITE ${CTEST_RESOURCE_SPEC_FILE} [=[{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}]}]}]=])
endif()

# Sets `variable` to the words between the brackets of the line in a public header that starts with `start`.
function(gpuconform_read_list variable header start)
  set(file ${PROJECT_SOURCE_DIR}/include/gpuconform/${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  if(NOT text MATCHES "${start}[^<{]*[<{]([^>}]+)")
    message(FATAL_ERROR "${header} has no '${start}'")
  endif()
  string(REGEX MATCHALL "[A-Za-z0-9]+" words "${CMAKE_MATCH_1}")
  set(${variable} ${words} PARENT_SCOPE)
endfunction()

gpuconform_read_list(suites ops/case.h "using Case")
gpuconform_read_list(precisions ops/precision.h "enum class Precision")
list(TRANSFORM precisions REPLACE "^k" "")
list(TRANSFORM precisions TOLOWER)
list(REMOVE_ITEM precisions int32) # a type of outputs only

# One CTest test per op and precision, not per case: a CUDA process takes most of a second to start.
foreach(suite IN LISTS suites)
  string(REGEX REPLACE "([a-z])([A-Z])" "\\1_\\2" op ${suite})
  string(TOLOWER ${op} op)
  foreach(precision IN LISTS precisions)
    if(precision MATCHES "^(e4m3|e5m2|int8)$" AND NOT op STREQUAL gemm)
      continue()
    endif()
    add_test(NAME ${op}.${precision} COMMAND gpuconform --gtest_filter=${precision}/${suite}.*)
    set_tests_properties(${op}.${precision} PROPERTIES LABELS "op:${op};precision:${precision}" RESOURCE_GROUPS gpus:1)
  endforeach()
endforeach()
