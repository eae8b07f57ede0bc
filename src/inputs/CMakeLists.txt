gpuconform_add_layer(inputs
  SOURCES
    division_recipe.cpp fitting.cpp given_call.cpp inputs.cpp matrix_market.cpp memory_need.cpp npy.cpp read_case.cpp
    source.cpp sparse_pattern.cpp scale_recipe.cpp sites.cpp sum_families.cpp sum_inputs.cpp sum_recipe.cpp
    attention_recipe.cpp matrix_recipes.cpp row_inputs.cpp unary_recipe.cpp
  USES gpuconform::ops
  USES_PRIVATELY OpenMP::OpenMP_CXX)
gpuconform_allow_vectors(inputs)
