# Debian 12's CMake 3.25.1 is one patch release short of knowing that nvcc has C++20.
# In the cache, so that it reaches every folder of a project that uses this one.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()
