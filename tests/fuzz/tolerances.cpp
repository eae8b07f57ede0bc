#include "src/verdict/tolerances.h"

#include "fuzzer.h"

void gpuconform::fuzz(const std::string& input) {
  static const Tolerances builtIn;
  Tolerances tolerances = builtIn;
  tolerances.overlay(input, "fuzz.yaml");
  for (const auto& setting : tolerances.summary()) require(setting.second >= 0, "a threshold is a number from 0 up");
  require(!tolerances.lookup("gemm", Precision::kFloat, "cublas").empty(), "an overlay removes no threshold");
}
