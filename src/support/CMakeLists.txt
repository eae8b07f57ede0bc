target_sources(gpuconform_ops PRIVATE
  cgroup.cpp cpu.cpp names.cpp spelling.cpp spread.cpp storage.cpp text.cpp text_file.cpp vector_unit.cpp)
