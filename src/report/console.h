#pragma once

#include <string>

#include "src/report/run_header.h"
#include "src/report/tally.h"

namespace gpuconform {

/// A table with its columns in line.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

/// The seed, the devices and the libraries.
std::string describeSetUp(const RunHeader& header);

/// As "1,200 pass, 3 fail".
std::string describeCounts(const Tally::Counts& counts);

/// The subject, the op, the devices in a run on several, and the cause.
std::string describeFinding(const Tally::Group& finding);

/// "; not checked: 2 unsupported, 1 skipped", or nothing.
std::string describeUnchecked(const Tally& tally, const Caveats& caveats);

/// "9 verdicts, 0 failed; not checked: 1 skipped; rule loosened by: class tf32. 6 ran on the GPU", without the full
/// stop.
std::string describeTotals(const Tally& tally, const Caveats& caveats = {});

/// The table of op x precision x subject and the number of kernels, then what was not checked, and the known faults.
std::string describeChecks(const Tally& tally, const std::string& belowTable = "");

/// The same, and the findings.
std::string describeTally(const Tally& tally, const std::string& belowTable = "");

}  // namespace gpuconform
