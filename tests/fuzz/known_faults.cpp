#include "src/verdict/known_faults.h"

#include "fuzzer.h"
#include "gpuconform/ops/input_error.h"

void gpuconform::fuzz(const std::string& input) {
  for (const KnownFault& fault : parseKnownFaults(input, "fuzz.yaml")) {
    Verdict verdict;
    verdict.op = fault.op;
    verdict.subject = "cusparse";
    verdict.variant = fault.reason;  // any text, for the readers of variants and versions
    try {
      std::ignore = fault.covers(defaultCase(fault.op), verdict, {"H100", {{"cusparse", fault.reason}}});
    } catch (const InputError& error) {
      throw std::logic_error(std::string("an entry was accepted, but cannot be applied: ") + error.what());
    }
  }
}
