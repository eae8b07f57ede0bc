# The install rules, the CMake package and the archive.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpuconform)

# gpuconform_install_part(<part> TARGETS <target>... HEADERS <path from the source root>...)
# Each part has a file of its own, so that a user needs only the dependencies of the parts in use.
function(gpuconform_install_part part)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "TARGETS;HEADERS")
  install(TARGETS ${part_TARGETS} EXPORT ${part} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${part} NAMESPACE gpuconform:: DESTINATION ${package_dir})
  file(GLOB headers RELATIVE ${PROJECT_SOURCE_DIR} ${part_HEADERS})
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpuconform/${folder})
  endforeach()
endfunction()

# CUDA's libraries are often where the loader does not look. It tries its usual places after this one.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})

gpuconform_install_part(worker TARGETS gpuconform gpuconform_ops gpuconform_worker HEADERS ops/*.h worker/*.h)
gpuconform_install_part(matchers
  TARGETS gpuconform_matchers gpuconform_engine gpuconform_client gpuconform_inputs gpuconform_verdict gpuconform_reference
  HEADERS fixtures/matchers*.h)
if(GPUCONFORM_HAS_CUDA)
  gpuconform_install_part(cuda_worker TARGETS gpuconform_cuda_worker HEADERS kernels/cuda/*.h)
endif()

configure_file(cmake/gpuconform-config.cmake.in package/gpuconform-config.cmake @ONLY)
write_basic_package_version_file(package/gpuconform-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/package/gpuconform-config.cmake ${PROJECT_BINARY_DIR}/package/gpuconform-config-version.cmake
  cmake/add_test.cmake cmake/cuda_standard.cmake cmake/yaml.cmake
  DESTINATION ${package_dir})
install(FILES tolerances.yaml known-faults.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuconform)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR}
  PATTERN __pycache__ EXCLUDE REGEX "examples/CMakeLists.txt$" EXCLUDE)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME gpuconform-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
