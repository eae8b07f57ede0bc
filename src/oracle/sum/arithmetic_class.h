#pragma once

#include "gpuconform/ops/traits.h"

namespace gpuconform {

/// What an arithmetic class allows a subject to do.
struct ClassRule {
  bool transforms = false;     ///< it adds up other things than the products
  bool narrowsInputs = false;  ///< to 11 bits; it may also truncate its sums and flush subnormals
  bool isHalf = false;         ///< inputs and result have the range of half precision too, and the result its bits
  bool roundsFreely = false;   ///< a single product or addition need not be rounded correctly
};

constexpr ClassRule ruleOf(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::kIeee:
      return {};
    case Arithmetic::kEmulated:
      return {.roundsFreely = true};
    case Arithmetic::kTf32:
      return {.narrowsInputs = true};
    case Arithmetic::kHalf:
      return {.narrowsInputs = true, .isHalf = true};
    case Arithmetic::kFft:
    case Arithmetic::kWinograd3:
    case Arithmetic::kWinograd5:
    case Arithmetic::kWinograd3Tf32:
    case Arithmetic::kWinograd5Tf32:
      break;
  }
  return {.transforms = true};
}

}  // namespace gpuconform
