target_sources(gpuconform_oracle PRIVATE
  diagnosis.cpp evidence.cpp hypotheses/arithmetic.cpp hypotheses/division.cpp hypotheses/indexing.cpp
  hypotheses/memory.cpp hypotheses/scaling.cpp hypotheses/terms.cpp)
