#pragma once

#include <chrono>
#include <cstdio>
#include <string>

#include "gpuconform/report/run_header.h"
#include "gpuconform/report/tally.h"

namespace gpuconform {

/// `text` without the control characters by which a worker or a file name could drive a terminal.
std::string printable(std::string text);

/// The seed, the devices and the libraries.
std::string describeSetUp(const RunHeader& header);

/// As "1,200 pass, 3 fail".
std::string describeCounts(const Tally::Counts& counts);

/// The subject, the op, the devices in a run on several, and the cause.
std::string describeFinding(const Tally::Group& finding);

/// "9 verdicts, 0 failed. 6 ran on the GPU", without the full stop.
std::string describeTotals(const Tally& tally);

/// The table of op x precision x subject and the number of kernels, then what was not checked, the known faults and the
/// findings.
std::string describeTally(const Tally& tally);

/// A bar that is redrawn in place on a terminal, and absent from logs.
class ProgressBar {
 public:
  explicit ProgressBar(std::FILE* stream);

  void draw(Index done, Index total, Index failed);

  /// Makes room for other output.
  void erase();

 private:
  std::FILE* stream_;
  bool isTerminal_;
  std::chrono::steady_clock::time_point lastDrawn_;
};

}  // namespace gpuconform
