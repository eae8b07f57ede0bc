#include "src/cli/logs/convolution.h"
#include "src/cli/logs/formats.h"

namespace gpuconform {
namespace {

std::string_view without(std::string_view prefix, std::string_view text) {
  return text.substr(text.starts_with(prefix) ? prefix.size() : 0);
}

// The graph API has no math mode: an engine's numerical notes say whether it uses tensor cores or a transform.
std::string numericalModeOf(const LogEntry& engineConfiguration) {
  std::string mode = "cuDNN graph, engine " + engineConfiguration["engine"].valueOr("engine_id", "unknown");
  if (const LogEntry* notes = engineConfiguration["engine"].find("numericalNotes")) {
    for (const LogEntry& note : notes->members) {
      if (note.value == "true") (mode += ", ") += without("CUDNN_NUMERICAL_NOTE_", note.name);
    }
  }
  return mode;
}

ImportedCall filterGradientOf(const LogEntry& operation, const LogEntry& variantPack) {
  const Indices pad = operation["convDesc"]["lowerPadA"].sizes();
  expect(pad == operation["convDesc"]["upperPadA"].sizes(), "its padding is not symmetric");
  // A virtual tensor has no address.
  const auto addressOf = [&](const char* tensor) {
    return variantPack.valueOr("Uid=" + operation[tensor]["uid"].value, "");
  };
  return convolutionOf(operation, "type", pad, {addressOf("xDesc"), addressOf("dyDesc"), addressOf("dwDesc")});
}

}  // namespace

void importCudnnGraph(const LogEntry& call, Workload& workload) {
  if (call.find("status") != nullptr) return;  // each call is logged again when it returns
  const LogEntry& configuration = call["executionPlan"]["engcfg"];
  const LogEntry& graph = configuration["engine"]["opGraph"];
  expect(graph.find("operation") != nullptr, "the log gives no operation");
  for (const LogEntry& operation : graph.members) {
    if (operation.name != "operation") continue;
    const std::string_view kind = without("CUDNN_BACKEND_OPERATION_", operation.value);
    if (kind == "CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR") {
      ImportedCall imported = filterGradientOf(operation, call["variantPack"]);
      imported.mode = numericalModeOf(configuration);
      workload.add(imported);
    } else {
      workload.leaveOut(call.name + " with " + std::string(kind.substr(0, kind.rfind("_DESCRIPTOR"))), kOtherOp);
    }
  }
}

}  // namespace gpuconform
