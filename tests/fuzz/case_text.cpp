#include "gpuconform/ops/case_text.h"

#include "fuzzer.h"
#include "src/inputs/read_case.h"
#include "src/support/text.h"

void gpuconform::fuzz(const std::string& input) {
  const Case parsed = parseCase(input);
  const std::string text = caseText(parsed);
  require(caseText(parseCase(text)) == text, "the canonical text is a fixed point");
  require(asIdentifier(caseLabel(parsed)) == caseLabel(parsed), "a label is an identifier");

  // Literals only: files have fuzzers of their own.
  const std::string lower = lowercase(text);
  if (lower.find(".npy") != std::string::npos || lower.find(".mtx") != std::string::npos) return;
  std::vector<std::string> notes;
  readCase(input, notes);
}
