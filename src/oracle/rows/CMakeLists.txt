target_sources(gpuconform_oracle PRIVATE
  alike_weights.cpp attention_formula.cpp estimate.cpp leniency.cpp norm_formula.cpp output_rounding.cpp row_oracle.cpp
  row_reference.cpp row_rule.cpp softmax_formula.cpp sum_formulas.cpp unary_formula.cpp
  hypotheses/attention.cpp hypotheses/common.cpp hypotheses/norms.cpp hypotheses/seen_rows.cpp hypotheses/softmax.cpp
  hypotheses/sums.cpp hypotheses/unary.cpp)
