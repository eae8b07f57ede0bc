#include "src/engine/tasks_under_way.h"

#include <fmt/format.h>

#include "gpuconform/ops/case_text.h"
#include "src/support/text.h"

namespace gpuconform {

TasksUnderWay::Mark::Mark(TasksUnderWay& owner, const Subject& subject, const Case& anyCase) : owner_(owner) {
  const std::scoped_lock lock(owner_.mutex_);
  entry_ = owner_.entries_.insert(owner_.entries_.end(), {&subject, &anyCase, std::chrono::steady_clock::now()});
}

TasksUnderWay::Mark::~Mark() {
  const std::scoped_lock lock(owner_.mutex_);
  owner_.entries_.erase(entry_);
}

std::string TasksUnderWay::describe() const {
  const std::scoped_lock lock(mutex_);
  std::string text = entries_.empty() ? "" : "\nUnder way:\n";
  for (const auto& [subject, anyCase, start] : entries_) {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    text += fmt::format("{:7.1f} s  {}\n", time.count(), onOneLine(subject->info.name + " on " + caseText(*anyCase)));
  }
  return text;
}

}  // namespace gpuconform
