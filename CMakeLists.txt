cmake_minimum_required(VERSION 3.25)
project(gpuconform VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Tells whether GPU code computes the right numbers")

option(GPUCONFORM_NATIVE "Build the Eigen reference for this machine's CPU" ON)
option(GPUCONFORM_TESTS "Build the project's own tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)
include(cmake/layers.cmake)

foreach(folder ops inputs reference verdict worker kernels engine report fixtures suites cli)
  add_subdirectory(${folder})
endforeach()
