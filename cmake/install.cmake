# The install rules, the CMake package and the archive.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/install_headers.cmake)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpuconform)

# Each part has a file of its own, so that a user needs only the dependencies of the parts in use.
function(gpuconform_install_part part)
  install(TARGETS ${ARGN} EXPORT ${part} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  add_dependencies(product ${ARGN}) # so that what scripts/conform builds can be installed
  install(EXPORT ${part} NAMESPACE gpuconform:: DESTINATION ${package_dir})
endfunction()

# CUDA's libraries are often where the loader does not look. It tries its usual places after this one.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})

gpuconform_install_part(worker gpuconform gpuconform_ops gpuconform_worker)
gpuconform_install_headers(deprecated.h ops/*.h worker/*.h)
gpuconform_install_part(matchers
  gpuconform_matchers gpuconform_engine gpuconform_client gpuconform_oracle gpuconform_inputs gpuconform_verdict
  gpuconform_reference)
gpuconform_install_headers(fixtures/*.h)
if(GPUCONFORM_HAS_CUDA)
  gpuconform_install_part(cuda_worker gpuconform_cuda_worker)
  gpuconform_install_headers(kernels/cuda/*.h)
endif()

configure_file(cmake/gpuconform-config.cmake.in package/gpuconform-config.cmake @ONLY)
write_basic_package_version_file(package/gpuconform-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/package/gpuconform-config.cmake ${PROJECT_BINARY_DIR}/package/gpuconform-config-version.cmake
  cmake/add_test.cmake cmake/cuda_standard.cmake cmake/yaml.cmake
  DESTINATION ${package_dir})
install(FILES tolerances.yaml known-faults.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuconform)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR}
  PATTERN __pycache__ EXCLUDE REGEX "examples/CMakeLists.txt$" EXCLUDE)
install(FILES CHANGELOG.md README.md known-faults.yaml tolerances.yaml DESTINATION ${CMAKE_INSTALL_DOCDIR})
# The manual links to these.
foreach(folder benchmarks fixtures/covering kernels python src src/diagnosis src/engine src/inputs src/oracle
    src/oracle/rows tests/compatibility)
  install(FILES ${folder}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()
install(PROGRAMS scripts/slurm-array DESTINATION ${CMAKE_INSTALL_DOCDIR}/scripts)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME gpuconform-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
