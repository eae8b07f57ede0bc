gpuconform_add_layer(oracle
  SOURCES
    bad_map.cpp examination.cpp judge.cpp position_set.cpp reference.cpp result_size.cpp structure.cpp where.cpp
    elementwise/division_rule.cpp
    sum/bulk_clearing.cpp sum/estimate.cpp sum/line_scales.cpp sum/narrowing.cpp sum/plain_sum_sample.cpp
    sum/sample_rule.cpp sum/screen.cpp sum/sum_bounds.cpp sum/sum_examination.cpp sum/sum_rule.cpp
    sum/transform_rule.cpp
  USES gpuconform::inputs gpuconform::reference gpuconform::verdict
  USES_PRIVATELY OpenMP::OpenMP_CXX)
gpuconform_allow_vectors(oracle)
