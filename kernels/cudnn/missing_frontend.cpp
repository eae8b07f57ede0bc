#include "kernels/cudnn/cudnn.h"
#include "kernels/library_call.h"

namespace gpuconform {

// They are listed all the same, so that a run says what it has not checked.
void addCudnnFrontendSubjects(Subjects& subjects) {
  const auto decline = [](const auto&) {
    throw Unsupported("this worker was built without cudnn-frontend; see docs/install.md");
  };
  const auto ofNorms = std::vector{Precision::kFloat} + kTypesOf16Bits;
  subjects.addUntyped<LayerNorm>("cudnn", ofNorms, decline);
  subjects.addUntyped<RmsNorm>("cudnn", ofNorms, decline);
  subjects.addUntyped<Attention>("cudnn", kTypesOf16Bits, decline);
}

}  // namespace gpuconform
