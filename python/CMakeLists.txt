# The extension, if there is a Python with its headers and nanobind. A wheel needs both.
if(SKBUILD)
  set(necessity REQUIRED)
else()
  set(necessity QUIET)
  find_program(python_on_path ${GPUCONFORM_PYTHON} NO_CACHE)
  set(Python_EXECUTABLE ${python_on_path})
  # FindPython would keep the headers that it found last time, which may be another version's.
  execute_process(COMMAND ${python_on_path} -c "import sysconfig; print(sysconfig.get_path('include'))"
    OUTPUT_VARIABLE Python_INCLUDE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(Python 3.10 ${necessity} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  # scripts/test fetches it into this folder of the build, unless Python has it.
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env --modify PYTHONPATH=path_list_append:${CMAKE_CURRENT_BINARY_DIR}
            ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG ${necessity})
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/gpuconform)
if(nanobind_FOUND)
  nanobind_add_module(gpuconform_extension NB_SUPPRESS_WARNINGS extension/core.cpp)
  gpuconform_set_flags(gpuconform_extension)
  set_target_properties(gpuconform_extension PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
  target_link_libraries(gpuconform_extension PRIVATE gpuconform::engine ${gpuconform_fmt})
  # Other modules of the process may have other versions of fmt or Eigen.
  target_link_options(gpuconform_extension PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
  set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${programs} DESTINATION gpuconform/bin)
  set_target_properties(gpuconform_extension PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS gpuconform_extension RUNTIME_DEPENDENCIES PRE_INCLUDE_REGEXES yaml-cpp PRE_EXCLUDE_REGEXES .
    LIBRARY DESTINATION gpuconform)
else()
  # With this folder of the build in PYTHONPATH, the package is whole, as it is in a wheel.
  file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gpuconform CONFIGURE_DEPENDS gpuconform/*.py* gpuconform/py.typed)
  file(REMOVE ${package}/bin)
  file(MAKE_DIRECTORY ${package})
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gpuconform/${module} ${package}/${module} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
endif()
