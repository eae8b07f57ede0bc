if(GPUCONFORM_WORKERS)
  add_executable(gpuconform-host-worker host_worker.cpp openblas/openblas.cpp thrust/thrust.cpp)
  gpuconform_set_flags(gpuconform-host-worker)
  # Thrust picks its back end through a reference to null.
  set_source_files_properties(thrust/thrust.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=null)
  target_link_libraries(gpuconform-host-worker PRIVATE
    gpuconform::worker gpuconform_openblas gpuconform_thrust_host OpenMP::OpenMP_CXX)
endif()

if(GPUCONFORM_HAS_CUDA)
  add_subdirectory(cuda)
endif()
