gpuconform_add_layer(oracle
  SOURCES
    bad_map.cpp examination.cpp judge.cpp oracle.cpp pass_rule.cpp position_set.cpp reference.cpp result_size.cpp
    structure.cpp where.cpp
  USES gpuconform::inputs gpuconform::reference gpuconform::verdict
  USES_PRIVATELY OpenMP::OpenMP_CXX)
gpuconform_allow_vectors(oracle)

add_subdirectory(elementwise)
add_subdirectory(rows)
add_subdirectory(sum)
