#include "src/cli/logs/read_log.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "gpuconform/ops/input_error.h"
#include "src/cli/logs/formats.h"
#include "src/cli/logs/log_syntax.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

// These bound the memory. Real calls stay far below both.
constexpr std::size_t kLongestLine = 1 << 14;
constexpr std::size_t kLongestCall = 1 << 20;

using Importer = void (*)(const LogEntry&, Workload&);

// Null for the functions that compute nothing, which are most of a log.
Importer importerOf(std::string_view function) {
  if (function == "cudnnBackendExecute") return importCudnnGraph;
  const bool isCublas = function.starts_with("cublas");
  const std::string_view verb = after(function, isCublas ? "cublas" : "cudnn").value_or("");
  constexpr std::array kHousekeeping = {"Backend", "Create", "Derive", "Destroy", "Find",    "Get",
                                        "Graph",   "Init",   "Logger", "Query",   "Restore", "Set"};
  if (verb.empty() || std::ranges::any_of(kHousekeeping, [&](const char* each) { return verb.starts_with(each); })) {
    return nullptr;
  }
  return isCublas ? importCublas : importCudnnLegacy;
}

// Markers may stand anywhere in a line, since launchers put ranks and times in front.
class Reader {
 public:
  explicit Reader(Workload& workload) : workload_(workload) {}

  void readLine(std::string_view line) {
    if (const auto argument = after(line, "i!")) {
      if (importer_ != nullptr) continueCall(*argument);
    } else if (const auto heading = after(line, "I! "); heading && after(*heading, ") function ")) {
      beginCall(*after(*heading, ") function "));
    } else if (const auto message = after(line, "][cublasLt][")) {
      readCublasLt(*message);
    }
  }

  void abandonCall() {
    if (importer_ != nullptr) workload_.leaveOut(call_.name, "its record is cut short");
    importer_ = nullptr;
  }

  [[nodiscard]] bool sawCall() const { return sawCall_; }

 private:
  // "cublasStatus_t cublasSgemm_v2(cublasHandle_t, ...) called:"
  void beginCall(std::string_view signature) {
    abandonCall();
    const std::string_view start = signature.substr(0, signature.find('('));
    call_ = {std::string(start.substr(start.rfind(' ') + 1)), {}};
    importer_ = importerOf(call_.name);
    callLength_ = 0;
    sawCall_ = true;
  }

  void continueCall(std::string_view text) {
    callLength_ += text.size();
    if (callLength_ > kLongestCall) return abandonCall();
    if (!trim(text).starts_with("Process=")) return addArgumentLine(text, call_);
    if (const auto mode = after(text, "MathMode=")) {
      call_.members.push_back({"MathMode", std::string(trim(mode->substr(0, mode->find(';'))))});
    }
    importCall(std::exchange(importer_, nullptr), call_);
  }

  // "783][Trace][cublasLtMatmul] A=...". Higher log levels repeat each call under other tags.
  void readCublasLt(std::string_view message) {
    const auto trace = after(message, "][Trace][");
    if (!trace) return;
    sawCall_ = true;
    const std::string function(trace->substr(0, trace->find(']')));
    if (after(*trace, "][Trace]["))
      return workload_.leaveOut(function, "more calls follow on its line; end lines in LF");
    importCall(importCublasLt, {function, {}, parseArgumentList(after(*trace, "]").value_or(""))});
  }

  void importCall(Importer importer, const LogEntry& call) {
    try {
      importer(call, workload_);
    } catch (const InputError& reason) {
      workload_.leaveOut(call.name, reason.what());
    }
  }

  Workload& workload_;
  LogEntry call_;
  Importer importer_ = nullptr;  // null between calls, and within one that is of no interest
  std::size_t callLength_ = 0;
  bool sawCall_ = false;
};

}  // namespace

void readLog(std::istream& log, Workload& workload) {
  expect(log.peek() != 0x1F, "it is compressed; use 'zcat FILE | gpuconform import -'");
  Reader reader(workload);
  std::array<char, kLongestLine> line{};
  while (log.getline(line.data(), line.size()).gcount() > 0) {
    reader.readLine(line.data());
    if (log.rdstate() != std::ios::failbit) continue;
    log.clear();
    log.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  expect(!log.bad(), "it cannot be read to its end; check the file");
  reader.abandonCall();
  expect(reader.sawCall(),
         "it holds no call of cuBLAS, cuBLASLt or cuDNN as UTF-8 text; see 'gpuconform import --help' for how to log "
         "them");
}

}  // namespace gpuconform
