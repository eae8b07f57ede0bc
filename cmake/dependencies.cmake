find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(CLI11 REQUIRED)
find_package(GTest 1.12 REQUIRED)

# Static where possible: its soname differs between distributions, and a binary should run on all of them.
find_library(GPUCONFORM_YAML_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)
find_path(GPUCONFORM_YAML_INCLUDE_DIR yaml-cpp/yaml.h REQUIRED)
add_library(gpuconform_yaml INTERFACE IMPORTED)
target_link_libraries(gpuconform_yaml INTERFACE ${GPUCONFORM_YAML_LIBRARY})
target_include_directories(gpuconform_yaml INTERFACE ${GPUCONFORM_YAML_INCLUDE_DIR})

find_library(GPUCONFORM_OPENBLAS_LIBRARY openblas REQUIRED)
find_path(GPUCONFORM_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas REQUIRED)
add_library(gpuconform_openblas INTERFACE IMPORTED)
target_link_libraries(gpuconform_openblas INTERFACE ${GPUCONFORM_OPENBLAS_LIBRARY})
target_include_directories(gpuconform_openblas INTERFACE ${GPUCONFORM_OPENBLAS_INCLUDE_DIR})
