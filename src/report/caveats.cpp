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
    if (outputOf(operandsOf(anyCase)).layout.count() == 0) return Work::kEmptyOutput;
    return hasTerms(anyCase) ? Work::kFull : Work::kNoTerms;
  } catch (const InputError&) {
    return Work::kFull;  // the case of another version
  }
}

}  // namespace gpuconform
