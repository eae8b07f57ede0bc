target_sources(gpuconform_oracle PRIVATE
  division_hypotheses.cpp division_oracle.cpp division_reference.cpp division_rule.cpp)
