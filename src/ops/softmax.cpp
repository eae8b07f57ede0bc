#include "gpuconform/ops/softmax.h"

namespace gpuconform {

std::vector<Family> Softmax::families() {
  using enum Family;
  return {kSigned, kLarge, kShifted, kNegative, kOnes, kAscending, kPeak, kMasked, kNonfinite};
}

void Softmax::check() const {
  checkAxis();
  expectFamilyAmong(families());
}

}  // namespace gpuconform
