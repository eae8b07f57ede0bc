add_executable(gpuconform_doctor_tests examine_test.cpp findings_test.cpp)
gpuconform_set_flags(gpuconform_doctor_tests)
target_compile_options(gpuconform_doctor_tests PRIVATE -O0)
target_link_libraries(gpuconform_doctor_tests PRIVATE gpuconform::doctor GTest::gmock_main)
add_test(NAME doctor.unit COMMAND gpuconform_doctor_tests)
set_tests_properties(doctor.unit PROPERTIES LABELS unit)

set(environment GPUCONFORM=set:$<TARGET_FILE:gpuconform> PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/python)
add_test(NAME doctor.without_cuda COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_without_cuda.py)
set_tests_properties(doctor.without_cuda PROPERTIES LABELS end_to_end ENVIRONMENT_MODIFICATION "${environment}")
if(NOT TARGET gpuconform-cuda-examiner)
  return()
endif()

# One file stands in for the driver, NVML and the libraries, under the name of each.
set(stand_ins ${CMAKE_CURRENT_BINARY_DIR}/stand_ins)
add_library(gpuconform_stand_in MODULE stand_in/driver.cpp stand_in/libraries.cpp stand_in/nvml.cpp)
add_library(gpuconform_hide_library MODULE stand_in/hide_library.cpp)
foreach(target gpuconform_stand_in gpuconform_hide_library)
  gpuconform_set_flags(${target})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${stand_ins})
endforeach()
target_link_libraries(gpuconform_stand_in PRIVATE gpuconform::ops CUDA::toolkit)
file(MAKE_DIRECTORY ${stand_ins})
set(major ${CUDAToolkit_VERSION_MAJOR})
foreach(name cuda.so.1 nvidia-ml.so.1 cublas.so.${major} cublasLt.so.${major} cusparse.so.12 cudnn.so.9)
  file(CREATE_LINK libgpuconform_stand_in.so ${stand_ins}/lib${name} SYMBOLIC)
endforeach()

add_test(NAME doctor.stand_in COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_stand_in.py)
set_tests_properties(doctor.stand_in PROPERTIES
  LABELS end_to_end ENVIRONMENT_MODIFICATION "${environment};GPUCONFORM_STAND_INS=set:${stand_ins}")

add_test(NAME gpu.doctor COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_on_gpu.py)
set_tests_properties(gpu.doctor PROPERTIES
  LABELS gpu RUN_SERIAL ON ENVIRONMENT_MODIFICATION "${environment}" SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped")
