#include "src/report/page/page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "gpuconform/ops/input_error.h"
#include "src/report/page/page_data.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

constexpr const char* kTemplate =
#include "page.html.inc"
    ;

std::string pageOf(const RecordedRun& run) {
  constexpr std::string_view kSlot = "{{data}}";
  // Only a '<' could end the script element that holds the data, and JSON has it only within strings.
  const std::string data = fmt::to_string(fmt::join(split(pageDataOf(run), '<'), "\\u003c"));
  std::string page = kTemplate;
  page.replace(page.find(kSlot), kSlot.size(), data);
  return page;
}

}  // namespace

void writePage(const std::filesystem::path& file, const RecordedRun& run) {
  const std::string page = pageOf(run);
  const std::string draft = fmt::format("{}.{}.part", file.string(), getpid());
  std::ofstream stream(draft, std::ios::binary);
  stream << page;
  stream.close();
  if (stream && std::rename(draft.c_str(), file.c_str()) == 0) return;
  const std::string cause = std::strerror(errno);
  std::remove(draft.c_str());
  throw InputError(fmt::format("{}: cannot be written: {}; gpuconform report --out puts the page in another folder",
                               file.string(), cause));
}

}  // namespace gpuconform
