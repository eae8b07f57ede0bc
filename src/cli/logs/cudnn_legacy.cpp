#include "src/cli/logs/convolution.h"
#include "src/cli/logs/formats.h"

namespace gpuconform {

void importCudnnLegacy(const LogEntry& call, Workload& workload) {
  expect(call.name == "cudnnConvolutionBackwardFilter", kOtherOp);
  const LogEntry& convolution = call["convDesc"];
  ImportedCall imported = convolutionOf(call, "dataType", convolution["padA"].sizes(),
                                        {call["xData"].value, call["dyData"].value, call["dwData"].value});
  imported.mode = "cuDNN, " + convolution["mathType"].value + ", " + call["algo"].value;
  workload.add(imported);
}

}  // namespace gpuconform
