#include "src/engine/shrink.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"
#include "src/inputs/fitting.h"
#include "src/inputs/read_case.h"

namespace gpuconform {
namespace {

using Keys = std::vector<std::string_view>;

class Shrinker {
 public:
  Shrinker(Case failing, const std::function<bool(const Case&)>& fails, const Needs& needs)
      : smallest_(std::move(failing)), defaults_(defaultsLike(smallest_)), fails_(fails), needs_(needs) {}

  Case run() {
    for (std::string before; before != caseText(smallest_);) {
      before = caseText(smallest_);
      for (const Keys& keys : sizesLargestFirst()) lower(keys);
      for (const Field& field : fieldsOf(defaults_)) {
        if (field.as<Index>() != nullptr && field.size() == kUnset) continue;
        keepIfFailing({field.key}, findField(fieldsOf(smallest_), field.key).impliedText().value_or(field.text()));
      }
    }
    return smallest_;
  }

 private:
  // Each size alone, and equal ones together, since an op may tie them to each other.
  std::vector<Keys> sizesLargestFirst() {
    std::map<Index, Keys, std::greater<>> byValue;
    for (const Field& field : fieldsOf(smallest_)) {
      if (field.as<Index>() != nullptr && field.size() > 1) byValue[field.size()].push_back(field.key);
    }
    std::vector<Keys> groups;
    for (const auto& [value, keys] : byValue) {
      if (keys.size() > 1) groups.push_back(keys);
      for (const std::string_view key : keys) groups.push_back({key});
    }
    return groups;
  }

  void lower(const Keys& keys) {
    const auto current = [&] { return findField(fieldsOf(smallest_), keys[0]).size(); };
    const auto failsAt = [&](Index size) {
      return size >= 1 && size < current() && keepIfFailing(keys, fmt::to_string(size));
    };
    // Faults in remainders come and go with the size, so bisection alone would stop early.
    for (Index size = 1; size <= 4; ++size) failsAt(size);
    for (Index tile = 4; tile <= 256; tile *= 2)
      std::ignore = failsAt(current() % tile) || failsAt(current() % tile + tile);
    for (Index passing = 4; passing + 1 < current();) {
      const Index middle = passing + (current() - passing) / 2;
      if (!failsAt(middle)) passing = middle;
    }
  }

  bool keepIfFailing(const Keys& keys, const std::string& value) {
    Case candidate = smallest_;
    for (const std::string_view key : keys) findField(fieldsOf(candidate), key).parse(value);
    if (isValid(candidate)) candidate = fitted(candidate, needs_).value_or(smallest_);
    const std::string text = caseText(candidate);
    if (text == caseText(smallest_) || !tried_.insert(text).second) return false;
    try {
      std::vector<std::string> notes;
      readCase(text, notes);
    } catch (const InputError&) {
      return false;  // such sizes do not go together
    }
    if (!fails_(candidate)) return false;
    smallest_ = candidate;
    return true;
  }

  Case smallest_;
  Case defaults_;
  const std::function<bool(const Case&)>& fails_;
  const Needs& needs_;
  std::set<std::string> tried_;
};

}  // namespace

Case shrink(Case failing, const std::function<bool(const Case&)>& fails, const Needs& needs) {
  return Shrinker(std::move(failing), fails, needs).run();
}

}  // namespace gpuconform
