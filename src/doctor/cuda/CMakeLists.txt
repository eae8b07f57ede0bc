# The examiner links no part of CUDA, so its kernels travel as data. They are built for the worker's architectures.
add_library(gpuconform_examiner_kernels OBJECT patterns.cu)
target_compile_options(gpuconform_examiner_kernels PRIVATE --fatbin --expt-relaxed-constexpr)
target_link_libraries(gpuconform_examiner_kernels PRIVATE gpuconform::ops)
set(fatbin $<TARGET_OBJECTS:gpuconform_examiner_kernels>)
file(GENERATE OUTPUT fatbin.s CONTENT "
  .section .note.GNU-stack, \"\", %progbits
  .section .rodata
  .balign 16
  .globl kPatternKernels
kPatternKernels:
  .incbin \"${fatbin}\"
")
add_custom_command(OUTPUT fatbin.o
  COMMAND ${CMAKE_CXX_COMPILER} -c fatbin.s -o fatbin.o DEPENDS fatbin.s gpuconform_examiner_kernels ${fatbin})

add_executable(gpuconform-cuda-examiner
  attributes.cpp basic_checks.cpp blas.cpp driver.cpp gpu.cpp libraries.cpp main.cpp nvml.cpp shared_library.cpp soak.cpp
  speed.cpp fatbin.o)
gpuconform_set_flags(gpuconform-cuda-examiner)
list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
set_source_files_properties(libraries.cpp PROPERTIES COMPILE_DEFINITIONS GPUCONFORM_ARCHITECTURES="${architectures}")
target_link_libraries(gpuconform-cuda-examiner PRIVATE
  nlohmann_json::nlohmann_json gpuconform::worker CUDA::toolkit ${gpuconform_fmt} ${CMAKE_DL_LIBS})

# It must find the very libraries that the worker is linked to.
set(folders ${CUDAToolkit_LIBRARY_DIR})
if(GPUCONFORM_HAS_CUDNN)
  cmake_path(GET GPUCONFORM_CUDNN_LIBRARY PARENT_PATH cudnn_folder)
  list(APPEND folders ${cudnn_folder})
endif()
list(REMOVE_ITEM folders ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
set_target_properties(gpuconform-cuda-examiner PROPERTIES BUILD_RPATH "${folders}" INSTALL_RPATH "${folders}")
