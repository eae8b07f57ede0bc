cmake_minimum_required(VERSION 3.25)
project(internals CXX)

find_package(gpuconform REQUIRED COMPONENTS worker)
add_executable(internals internals.cpp)
target_link_libraries(internals PRIVATE gpuconform::worker)
