#include "src/cli/selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpuconform/ops/input_error.h"
#include "src/report/console.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

Names matching(const Names& names, const std::vector<std::string>& globs, std::string_view flag) {
  Names selected = globs.empty() ? names : Names{};
  for (const std::string& glob : globs) {
    const std::size_t before = selected.size();
    std::ranges::copy_if(names, std::back_inserter(selected),
                         [&](std::string_view name) { return matchesGlob(lowercase(trim(glob)), std::string(name)); });
    expect(selected.size() > before,
           fmt::format("{}: {} matches none of {}", flag, quote(glob), fmt::join(names, ", ")));
  }
  return selected;
}

}  // namespace

Selection::Selection(const TestOptions& options)
    : ops_(matching(opNames(), options.ops, "--op")),
      precisions_(matching(inputTypeNames(), options.precisions, "--precision")) {}

bool Selection::operator()(const SubjectInfo& subject) const {
  return std::ranges::count(ops_, subject.op) > 0 && std::ranges::count(precisions_, nameOf(subject.precision)) > 0;
}

std::string describeSubjects(const std::vector<Subject>& subjects) {
  using Row = std::vector<std::string>;
  std::map<Row, std::vector<Precision>> types;
  for (const auto& [info, worker, manner] : subjects) {
    const std::string arithmetic(info.hasVariants ? "by variant" : nameOf(info.traits.arithmetic));
    types[{info.name, info.op, arithmetic, worker->usesGpu() ? "GPU" : "host"}].push_back(info.precision);
  }
  std::vector<Row> rows = {{"subject", "op", "class", "runs on", "types"}};
  for (const auto& [columns, precisions] : types) {
    Names names;
    for (const Precision type : precisions) names.push_back(nameOf(type));
    rows.push_back(columns);
    rows.back().push_back(fmt::to_string(fmt::join(names, ", ")));
  }
  return printable(aligned(rows));
}

}  // namespace gpuconform
