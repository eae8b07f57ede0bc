# Defines gpuconform_yaml if yaml-cpp is there.
# Static where possible: its soname differs between distributions, and a program should run on all of them.
# Debian's archive cannot go into a shared library.
find_library(GPUCONFORM_YAML_LIBRARY NAMES libyaml-cpp.a yaml-cpp)
find_library(GPUCONFORM_YAML_SHARED_LIBRARY NAMES yaml-cpp)
find_path(GPUCONFORM_YAML_INCLUDE_DIR yaml-cpp/yaml.h)
if(GPUCONFORM_YAML_LIBRARY AND GPUCONFORM_YAML_INCLUDE_DIR AND NOT TARGET gpuconform_yaml)
  add_library(gpuconform_yaml INTERFACE IMPORTED)
  target_link_libraries(gpuconform_yaml INTERFACE
    $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${GPUCONFORM_YAML_LIBRARY},${GPUCONFORM_YAML_SHARED_LIBRARY}>)
  target_include_directories(gpuconform_yaml INTERFACE ${GPUCONFORM_YAML_INCLUDE_DIR})
endif()
