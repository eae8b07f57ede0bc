# Some installed headers need those of other packages, and the CUDA ones are installed only by a build with CUDA.
set(header_folders $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
set(headers_left_out "^$")
set(ways internals host_example matchers_example python_examples)
if(GPUCONFORM_HAS_CUDA)
  list(APPEND ways cuda_example)
  list(APPEND header_folders ${CUDAToolkit_INCLUDE_DIRS})
  if(EXISTS ${GPUCONFORM_CUPTI_INCLUDE_DIR}/cupti_profiler_host.h)
    list(APPEND header_folders ${GPUCONFORM_CUPTI_INCLUDE_DIR})
  else()
    set(headers_left_out "counter_set|cupti_library")
  endif()
else()
  set(headers_left_out "/cuda/")
endif()

add_test(NAME compatibility COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(compatibility PROPERTIES
  LABELS compatibility ENVIRONMENT_MODIFICATION GPUCONFORM=set:$<TARGET_FILE:gpuconform>)

file(GLOB releases CONFIGURE_DEPENDS releases/*)
foreach(release IN LISTS releases)
  cmake_path(GET release FILENAME name)

  # It includes headers that no release installed, so it is built against this tree.
  set(matcher_tests gpuconform_matcher_tests_${name})
  add_executable(${matcher_tests} ${release}/matchers_test.cpp)
  target_compile_options(${matcher_tests} PRIVATE -O0) # only to build it sooner
  target_link_libraries(${matcher_tests} PRIVATE gpuconform::matchers gpuconform::engine GTest::gmock_main)
  add_test(NAME matchers.${name} COMMAND ${matcher_tests})
  set_tests_properties(matchers.${name} PROPERTIES LABELS compatibility)

  set(arguments_of_headers ${headers_left_out} "-I$<JOIN:${header_folders},$<SEMICOLON>-I>")
  foreach(way IN LISTS ways ITEMS headers)
    add_test(NAME package.${name}.${way} COMMAND_EXPAND_LISTS
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/use_package.sh ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${release}
              "${arguments_of_${way}}")
    set_tests_properties(package.${name}.${way} PROPERTIES
      LABELS compatibility SKIP_RETURN_CODE 77 ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CUDACXX=${CMAKE_CUDA_COMPILER}")
  endforeach()
endforeach()
