#include <cstddef>
#include <cstdint>

#include "fuzzer.h"
#include "gpuconform/ops/input_error.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT(*-identifier-naming)
  try {
    gpuconform::fuzz({data, data + size});
  } catch (const gpuconform::InputError& refusal) {
    gpuconform::require(*refusal.what() != '\0', "a refusal names its cause");
  }
  return 0;
}
