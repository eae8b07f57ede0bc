#include "src/engine/shared_case.h"

#include <atomic>

#include "gpuconform/ops/case_text.h"
#include "src/inputs/memory_need.h"
#include "src/oracle/oracle.h"

namespace gpuconform {
namespace {

InputsId newInputsId() {
  static std::atomic<InputsId> last = 0;
  return ++last;
}

}  // namespace

SharedCase::SharedCase(Case anyCase, std::uint64_t seed, int workers)
    : case_(std::move(anyCase)),
      seed_(seed),
      id_(newInputsId()),
      blank_(blankVerdict(case_)),
      storageBytes_(gpuconform::storageBytes(case_)),
      shortfall_(memoryShortfall(case_, workers)) {}

bool SharedCase::needsLittleMemory() const {
  constexpr double kLittleBytes = 0x1p26;
  return storageBytes_ * workspaceFactorOf(case_) <= kLittleBytes;
}

std::shared_ptr<const Reference> SharedCase::reference() {
  const std::scoped_lock lock(mutex_);
  if (!reference_) reference_ = makeReference(case_, makeInputs(case_, seed_));
  return reference_;
}

Verdict blankVerdict(const Case& anyCase) {
  Verdict verdict;
  verdict.op = opNameOf(anyCase);
  verdict.precision = precisionOf(anyCase);
  verdict.caseText = caseText(anyCase);
  verdict.sumLength = sumLengthOf(anyCase);
  return verdict;
}

}  // namespace gpuconform
