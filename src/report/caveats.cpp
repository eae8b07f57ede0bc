#include "src/report/caveats.h"

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"

namespace gpuconform {

std::vector<std::string> looseningsIn(const Traits& traits) {
  std::vector<std::string> names;
  if (traits.arithmetic != Arithmetic::kIeee) names.push_back("class " + std::string(nameOf(traits.arithmetic)));
  if (traits.flushesToZero) names.emplace_back("flush_to_zero");
  if (traits.mayLoseNan) names.emplace_back("may_lose_nan");
  return names;
}

Work workOf(const std::string& caseText) {
  try {
    const Case anyCase = parseCase(caseText);
    checkCase(anyCase);
    if (operandsOf(anyCase).back().layout.count() == 0) return Work::kEmptyOutput;
    const auto* op = partOf<SumOp>(anyCase);
    return op != nullptr && (op->alpha == 0 || sumLengthOf(anyCase) == 0) ? Work::kNoTerms : Work::kFull;
  } catch (const InputError&) {
    return Work::kFull;  // the case of another version
  }
}

}  // namespace gpuconform
