#include "kernels/cudnn/knobs.h"

namespace gpuconform::cudnn {
namespace {

const Enumerators kKnobs = {
#include "CUDNN_KNOB_TYPE.inc"
};

}  // namespace

std::vector<Knob> knobsOf(const Backend& engine) {
  std::vector<Knob> knobs;
  for (const Backend& info :
       engine.parts(CUDNN_ATTR_ENGINE_KNOB_INFO, CUDNN_BACKEND_KNOB_INFO_DESCRIPTOR, CUDNN_KNOB_TYPE_COUNTS)) {
    knobs.push_back({info.values<cudnnBackendKnobType_t>(CUDNN_ATTR_KNOB_INFO_TYPE, CUDNN_TYPE_KNOB_TYPE).at(0),
                     info.number(CUDNN_ATTR_KNOB_INFO_MINIMUM_VALUE), info.number(CUDNN_ATTR_KNOB_INFO_MAXIMUM_VALUE),
                     std::max<Index>(info.number(CUDNN_ATTR_KNOB_INFO_STRIDE), 1)});
  }
  return knobs;
}

std::vector<Backend> choicesOf(const std::vector<Knob>& knobs, Options& options) {
  std::vector<Backend> choices;
  for (const Knob& knob : knobs) {
    const auto valueAt = [&](std::size_t place) { return knob.first + static_cast<Index>(place - 1) * knob.step; };
    const std::size_t chosen =
        options.choose(nameIn(kKnobs, knob.type), std::max<Index>(knob.last - knob.first, 0) / knob.step + 2,
                       [&](std::size_t place) { return place == 0 ? "auto" : std::to_string(valueAt(place)); });
    if (chosen == 0) continue;
    choices.push_back(Backend(CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR)
                          .set(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE, knob.type)
                          .set(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, Indices{valueAt(chosen)})
                          .finalize());
  }
  return choices;
}

}  // namespace gpuconform::cudnn
