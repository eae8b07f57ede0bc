#include "src/oracle/reference.h"

namespace gpuconform {

Reference::Reference(Case anyCase, std::vector<Array> operands)
    : case_(std::move(anyCase)), operands_(std::move(operands)) {
  const Operands specifications = operandsOf(case_);
  output_ = outputOf(specifications);
  oldOutput_ = operands_[outputIndexOf(specifications)];
}

const ResultSize& Reference::resultSize() const {
  return resultSize_.get([&] { return sizeOfResult(expected_); });
}

double blindSpotOf(const Reference& reference, double largestAllowance) {
  const bool isAbsolute = largestAllowance == 0 || reference.resultSize().rms == 0;
  return isAbsolute ? largestAllowance : largestAllowance / reference.resultSize().rms;
}

}  // namespace gpuconform
