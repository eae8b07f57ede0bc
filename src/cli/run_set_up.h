#pragma once

#include <string>
#include <vector>

#include "src/cli/commands.h"
#include "src/report/records.h"

namespace gpuconform {

/// What is known of a run before any device is open.
RunHeader headerOf(const EngineOptions& engine);

std::vector<std::string> selectingFlagsOf(const TestOptions& options);

/// All flags that chose the tests. GoogleTest must have read its own.
std::string selectionOf(const RunOptions& options, const std::vector<Case>& cases);

std::set<std::string> subjectsOf(const Workers& workers);

/// Opens the devices, and adds them and their libraries to `header`. Returns why no GPU is tested, should none be.
std::string openDevices(const Workers& workers, const TestOptions& options, RunHeader& header);

/// Empty without --report.
std::optional<RecordWriter> recordsOf(const TestOptions& options, const RunHeader& header);

}  // namespace gpuconform
