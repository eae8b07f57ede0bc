# Everything that gpuconform needs, without root. The solver picks a CUDA version that the driver supports.
name: gpuconform
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake >=3.25
  - ninja
  - cxx-compiler
  - git
  - cli11
  - eigen >=3.4
  - fmt >=9
  - gmock >=1.12
  - gtest >=1.12
  - nlohmann_json >=3.11
  - openblas
  - yaml-cpp
  # The parts of the CUDA Toolkit that are used; Thrust is in cuda-cccl.
  - cuda-version >=12.5
  - cuda-nvcc
  - cuda-cccl
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cupti-dev
  - cuda-nvml-dev
  - libcublas-dev
  - libcusparse-dev
  - cudnn >=9
  # For scripts/test.
  - python >=3.10
  - ml_dtypes
  - numpy
  - scipy
  - pytest
  - pip
  - nanobind >=3,<4
  - scikit-build-core
