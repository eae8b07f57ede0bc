#include <iostream>

#include "gpuconform/ops/input_error.h"
#include "src/cli/commands.h"
#include "src/cli/logs/read_log.h"
#include "src/support/text_file.h"

namespace gpuconform {

int importCommand(const std::vector<std::string>& logs) {
  std::ios::sync_with_stdio(false);  // or std::cin reads letter by letter
  Workload workload;
  for (const std::string& path : logs) {
    if (path == "-") {
      withPlace("standard input", [&] { readLog(std::cin, workload); });
    } else {
      std::ifstream log = openInput(path);
      withPlace(path, [&] { readLog(log, workload); });
    }
  }
  if (!(std::cout << workload.text() << std::flush)) throw CannotTest("the cases cannot be written; check the disk");
  if (!workload.hasCases()) throw CannotTest("no logged call is one of the tested ops in a tested type");
  return kAllPassed;
}

}  // namespace gpuconform
