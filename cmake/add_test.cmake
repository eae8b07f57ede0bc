set(GPUCONFORM_PROGRAM "" CACHE FILEPATH "A gpuconform program for gpuconform_add_test to use in place of its own")

# gpuconform_add_test(<worker target> [NAME <test>] [ARGS <for gpuconform>...] [WORKER_ARGS <word>...] [LABELS <label>...])
#
# Adds a CTest test that runs gpuconform on the worker's subjects.
function(gpuconform_add_test worker)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "NAME" "ARGS;WORKER_ARGS;LABELS")
  if(DEFINED test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "gpuconform_add_test: put '${test_UNPARSED_ARGUMENTS}' behind ARGS or WORKER_ARGS")
  endif()
  if(NOT test_NAME)
    set(test_NAME ${worker}.conforms)
  endif()

  set(program ${GPUCONFORM_PROGRAM})
  if(NOT program)
    set(program $<TARGET_FILE:gpuconform::gpuconform>)
    # With FetchContent, nothing is built unless something depends on it.
    add_custom_target(${test_NAME}.program ALL)
    add_dependencies(${test_NAME}.program gpuconform::gpuconform)
  endif()

  # --worker takes a shell command.
  set(command "'$<TARGET_FILE:${worker}>'")
  foreach(word IN LISTS test_WORKER_ARGS)
    string(REPLACE "'" "'\\''" word "${word}")
    string(APPEND command " '${word}'")
  endforeach()

  add_test(NAME ${test_NAME} COMMAND ${program} --worker ${command} ${test_ARGS})
  list(APPEND test_LABELS gpuconform)
  set_tests_properties(${test_NAME} PROPERTIES LABELS "${test_LABELS}" RESOURCE_LOCK gpu)
endfunction()
