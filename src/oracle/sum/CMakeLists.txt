target_sources(gpuconform_oracle PRIVATE
  bulk_clearing.cpp differences.cpp line_scales.cpp narrowing.cpp plain_sum_sample.cpp product_scales.cpp
  sample_rule.cpp screen.cpp sum_bounds.cpp sum_examination.cpp sum_oracle.cpp sum_reference.cpp sum_rule.cpp
  transform_rule.cpp
  hypotheses/fit.cpp hypotheses/indexing.cpp hypotheses/inputs.cpp hypotheses/memory.cpp hypotheses/rounding.cpp
  hypotheses/scaling.cpp hypotheses/terms.cpp)
