#include "kernels/cudnn/notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuconform/kernels/cuda/version.h"
#include "kernels/cudnn/common.h"

namespace gpuconform::cudnn {
namespace {

using Note = cudnnBackendNumericalNote_t;

struct MissingNote {
  std::string_view op;
  Index engine;
  Note note;
  const char* name;
};

// These engines have no note at all, yet give the very bits of the tiled FFT and of the Winograd algorithm.
constexpr std::array kMissingNotes = {
    MissingNote{ConvForward::kName, 4, CUDNN_NUMERICAL_NOTE_FFT, "FFT"},
    MissingNote{ConvBackwardData::kName, 5, CUDNN_NUMERICAL_NOTE_FFT, "FFT"},
    MissingNote{ConvBackwardFilter::kName, 4, CUDNN_NUMERICAL_NOTE_FFT, "FFT"},
    MissingNote{ConvBackwardFilter::kName, 17, CUDNN_NUMERICAL_NOTE_WINOGRAD, "Winograd"}};

// In another release the same number may be a direct engine, whose faults a transform class would hide.
bool areEngineNumbersKnown() {
  const Version version = loadedVersion(cudnnGetProperty);
  return version >= Version{9, 14, 0} && version < Version{9, 20, 0};
}

Traits traitsOf(const Convolution& op, const std::vector<Note>& notes) {
  const auto has = [&](Note note) { return std::ranges::count(notes, note) > 0; };
  Traits traits{.repeatable = !has(CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC),
                .atomics = has(CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC),
                .mayLoseNan = !has(CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP)};
  // Tensor cores take the other types as they are.
  const bool usesTf32 = has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE) && op.precision == Precision::kFloat;
  if (usesTf32) traits.arithmetic = Arithmetic::kTf32;
  if (has(CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) && isWide(op.precision)) traits.arithmetic = Arithmetic::kHalf;
  // Nothing limits the number of parts that an engine adds to its output with atomics.
  if (has(CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION) && !isWide(op.precision))
    traits.arithmetic = traits.atomics ? Arithmetic::kNarrowSum : Arithmetic::kNarrowPartials;
  if (has(CUDNN_NUMERICAL_NOTE_FFT)) traits.arithmetic = Arithmetic::kFft;
  if (has(CUDNN_NUMERICAL_NOTE_WINOGRAD)) traits.arithmetic = winogradClass(op, usesTf32);
  return asynchronous(traits);
}

}  // namespace

Declaration declarationOf(const Case& anyCase, Index engine, std::vector<Note> notes) {
  std::string remark;
  for (const MissingNote& missing : kMissingNotes) {
    if (missing.op != opNameOf(anyCase) || missing.engine != engine || !notes.empty() || !areEngineNumbersKnown())
      continue;
    notes.push_back(missing.note);
    remark = fmt::format("engine {} is judged as {}, which its numerical notes fail to say", engine, missing.name);
  }
  return {traitsOf(convolutionOf(anyCase).value(), notes), remark};
}

}  // namespace gpuconform::cudnn
