gpuconform_add_layer(verdict
  SOURCES condition.cpp disagreement.cpp known_faults.cpp known_faults_file.cpp tolerances.cpp tolerances_file.cpp
    verdict.cpp yaml_file.cpp yaml_tree.cpp
  USES gpuconform::ops
  USES_PRIVATELY gpuconform_yaml)

gpuconform_embed(gpuconform_verdict ${gpuconform_SOURCE_DIR}/tolerances.yaml)
gpuconform_embed(gpuconform_verdict ${gpuconform_SOURCE_DIR}/known-faults.yaml)
