target_sources(gpuconform_oracle PRIVATE
  accumulation.cpp bulk_clearing.cpp differences.cpp finished_reference.cpp line_scales.cpp narrowing.cpp
  plain_sum_sample.cpp product_scales.cpp sample_rule.cpp screen.cpp stepping.cpp sum_bounds.cpp sum_examination.cpp
  sum_oracle.cpp sum_reference.cpp sum_rule.cpp transform_rule.cpp unrounding.cpp
  hypotheses/accumulator.cpp hypotheses/conversion.cpp hypotheses/epilogue.cpp hypotheses/fit.cpp
  hypotheses/indexing.cpp hypotheses/inputs.cpp hypotheses/memory.cpp hypotheses/rounding.cpp hypotheses/scaling.cpp
  hypotheses/terms.cpp)
