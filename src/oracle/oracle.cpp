#include "src/oracle/oracle.h"

namespace gpuconform {

const Oracle& oracleOf(const Case& anyCase) {
  return std::visit([](const auto& op) -> const Oracle& { return oracleOfKind(op); }, anyCase);
}

std::vector<Array> makeInputs(const Case& anyCase, std::uint64_t seed) {
  return oracleOf(anyCase).makeInputs(anyCase, seed);
}

std::shared_ptr<const Reference> makeReference(const Case& anyCase, std::vector<Array> operands) {
  return oracleOf(anyCase).makeReference(anyCase, std::move(operands));
}

std::optional<std::string> whyNotJudged(const Case& anyCase, const Standard& standard) {
  return oracleOf(anyCase).whyNotJudged(anyCase, standard);
}

}  // namespace gpuconform
