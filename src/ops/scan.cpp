#include "gpuconform/ops/scan.h"

namespace gpuconform {

std::vector<Family> Scan::families() const {
  using enum Family;
  std::vector all = {kSigned,    kPositive, kNegative, kLarge,  kSmall,     kAscending, kPeak,
                     kNonfinite, kOnes,     kIntegers, kSpikeA, kSubnormal, kCancel};
  if (!isWide(outputType())) all.push_back(kTies);  // a tie of the accumulator's own type is no exact sum
  return all;
}

void Scan::check() const {
  checkAxis();
  expectFamilyAmong(families());
}

}  // namespace gpuconform
