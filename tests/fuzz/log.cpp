#include <sstream>

#include "fuzzer.h"
#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"
#include "src/cli/logs/read_log.h"

void gpuconform::fuzz(const std::string& input) {
  std::istringstream log(input);
  Workload workload;
  readLog(log, workload);
  std::istringstream cases(workload.text());
  try {
    for (std::string line; std::getline(cases, line);) {
      if (!line.starts_with('#')) checkCase(parseCase(line.substr(0, line.find('#'))));
    }
  } catch (const InputError& error) {
    throw std::logic_error(std::string("--cases would refuse the import: ") + error.what());
  }
}
