#include "src/report/page/page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "src/report/page/page_data.h"
#include "src/support/text.h"
#include "src/support/text_file.h"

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
  replaceFile(file, pageOf(run), "gpuconform report --out puts the page in another folder");
}

}  // namespace gpuconform
