#include "src/report/run_header.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "src/support/text.h"

namespace gpuconform {

std::string describeLibraries(const RunHeader& header) {
  std::string text;
  for (const auto& library : header.libraries)
    text += (text.empty() ? "" : ", ") + library.name + " " + library.version;
  return text;
}

Facts numericEnvironment() {
  constexpr std::array kGlobs = {"NVIDIA_TF32_OVERRIDE",
                                 "CUBLAS_*EMULAT*",
                                 "CUBLAS_WORKSPACE_CONFIG",
                                 "CUBLASLT_DISABLE_CPU_INSTRUCTIONS_MASK",
                                 "CUDNN_CONV_WSCAP_DBG",
                                 "CUDNN_ERRATA_JSON_FILE",
                                 "CUDA_VISIBLE_DEVICES",
                                 "CUDA_FORCE_PTX_JIT",
                                 "CUPY_TF32",
                                 "JAX_DEFAULT_MATMUL_PRECISION",
                                 "OPENBLAS_CORETYPE",
                                 "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
                                 "TORCH_CUDNN_V8_API_DISABLED",
                                 "TRITON_F32_DEFAULT",
                                 "XLA_FLAGS"};
  Facts found;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string setting = *variable;
    const std::string name = setting.substr(0, setting.find('='));
    if (std::ranges::any_of(kGlobs, [&](const char* glob) { return matchesGlob(glob, name); })) {
      found[name] = setting.substr(setting.find('=') + 1);
    }
  }
  return found;
}

}  // namespace gpuconform
