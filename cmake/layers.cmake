# A public header is included as "gpuconform/ops/gemm.h", and any other by its path in the tree.
set(gpuconform_include_roots ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})

# The flags of every target of the project.
function(gpuconform_set_flags target)
  # Contraction would make generated inputs and the reference depend on the compiler.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off;-fno-math-errno>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>")
  target_include_directories(${target} PRIVATE ${gpuconform_include_roots})
  # Most of a file's time goes into headers and templates that its neighbours need too.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GPUCONFORM_UNITY} UNITY_BUILD_BATCH_SIZE 16)
endfunction()

# gpuconform_add_layer(<name> SOURCES <file>... [USES <target>...] [USES_PRIVATELY <target>...])
function(gpuconform_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES;USES_PRIVATELY")
  set(target gpuconform_${name})
  add_library(${target} STATIC ${layer_SOURCES})
  add_library(gpuconform::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE ${layer_USES_PRIVATELY} ${gpuconform_fmt})
  gpuconform_set_flags(${target})
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${gpuconform_include_roots}>")
endfunction()

# Makes a file's text available to `target` as a string literal: #include "<file name>.inc".
function(gpuconform_embed target file)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# For the layers that do arithmetic on whole operands. They never read the exception flags, and keeping those right
# would stop any loop with a comparison from being vectorised.
function(gpuconform_allow_vectors name)
  target_compile_options(gpuconform_${name} PRIVATE -fno-trapping-math)
endfunction()
