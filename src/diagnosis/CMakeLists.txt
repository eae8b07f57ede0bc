target_sources(gpuconform_oracle PRIVATE diagnosis.cpp evidence.cpp hypotheses.cpp)
