gpuconform_add_layer(inputs
  SOURCES
    division_recipe.cpp inputs.cpp matrix_market.cpp memory_need.cpp npy.cpp read_case.cpp source.cpp sparse_pattern.cpp
    scale_recipe.cpp sum_families.cpp sum_inputs.cpp sum_recipe.cpp
  USES gpuconform::ops
  USES_PRIVATELY OpenMP::OpenMP_CXX)
gpuconform_allow_vectors(inputs)
