#include "src/engine/hunt/shared_marks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/variant_name.h"
#include "src/engine/hunt/neighbours.h"
#include "src/support/text.h"
#include "src/verdict/condition.h"

namespace gpuconform {
namespace {

using Marks = std::vector<Mark>;
using Kind = Mark::Kind;

// A longer list of values describes the sample, not the fault.
constexpr std::size_t kMostValues = 3;

std::string textOf(Case anyCase, std::string_view key) { return findField(fieldsOf(anyCase), key).text(); }

// The simpler come first, and win a tie.
void addMarksOfKey(const Field& ofDefaults, const std::vector<Attempt>& failures, Marks& marks) {
  const auto offer = [&](std::vector<std::string> values) {
    marks.push_back({Kind::kKey, std::string(ofDefaults.key), std::move(values)});
  };
  std::set<std::string> texts;
  for (const Attempt& failure : failures) texts.insert(textOf(failure.anyCase, ofDefaults.key));
  const bool isWhole = ofDefaults.as<Index>() != nullptr;
  if (texts.size() == 1) offer({*texts.begin()});
  const bool lacksDefault = ofDefaults.impliedText() || (isWhole && ofDefaults.size() == kUnset);
  if (!lacksDefault) offer({"!= " + ofDefaults.text()});
  if (!isWhole) {
    if (texts.size() <= kMostValues) offer({texts.begin(), texts.end()});
    return;
  }
  std::set<Index> sizes;
  for (const std::string& text : texts) sizes.insert(parseInteger(text).value_or(0));
  for (Index step = 2; step <= 1024; step *= 2) {
    offer({fmt::format("multiple of {}", step)});
    offer({fmt::format("no multiple of {}", step)});
  }
  if (*sizes.begin() > 1) offer({fmt::format(">= {}", *sizes.begin())});
  offer({fmt::format("<= {}", *sizes.rbegin())});
}

Marks marksOfAll(const std::vector<Attempt>& failures) {
  const Attempt& first = failures.front();
  Marks marks;
  for (const std::string_view stress : first.stresses.names()) marks.push_back({Kind::kStress, std::string(stress)});
  for (const auto& [option, value] : VariantName::parse(first.variant).options) {
    std::set<std::string> values;
    for (const Attempt& failure : failures)
      values.insert(VariantName::parse(failure.variant).valueOf(option).value_or(value));
    marks.push_back({Kind::kOption, option});
    if (values.size() <= kMostValues) marks.push_back({Kind::kOption, option, {values.begin(), values.end()}});
  }
  Case defaults = defaultsLike(first.anyCase);
  for (const Field& field : fieldsOf(defaults)) {
    if (field.as<std::string>() == nullptr) addMarksOfKey(field, failures, marks);
  }
  std::erase_if(marks, [&](const Mark& mark) {
    return !std::ranges::all_of(failures, [&](const Attempt& failure) { return mark.isOn(failure); });
  });
  return marks;
}

// The neighbours of a case keep most of its values, so together they are little more evidence than one.
double piecesOfEvidence(const std::vector<Attempt>& failures) {
  std::set<Index> origins;
  std::set<std::string> cases;
  for (const Attempt& failure : failures) {
    origins.insert(failure.origin);
    cases.insert(caseText(failure.anyCase));
  }
  return static_cast<double>(std::min(origins.size() + 2, cases.size()));
}

bool areOnOneThing(const Mark& one, const Mark& other) { return one.kind == other.kind && one.name == other.name; }

// The marks that are chosen, and the passes that have them all.
class Description {
 public:
  Description(const std::vector<Attempt>& failures, std::vector<Attempt> passes)
      : open_(marksOfAll(failures)), left_(std::move(passes)) {}

  /// Chooses the mark that the fewest passes have, among those that `isWanted`, if at most `largestShare` of them do.
  template <class IsWanted>
  bool addBest(IsWanted isWanted, double largestShare) {
    std::optional<Mark> best;
    for (const Mark& mark : open_) {
      const double share = isWanted(mark) ? shareWith(mark) : HUGE_VAL;
      if (share < largestShare || (!best && share == largestShare))
        std::tie(best, largestShare) = std::pair(mark, share);
    }
    if (!best) return false;
    chosen_.push_back(*best);
    std::erase_if(open_, [&](const Mark& mark) { return areOnOneThing(mark, chosen_.back()); });
    std::erase_if(left_, [&](const Attempt& pass) { return !chosen_.back().isOn(pass); });
    return true;
  }

  [[nodiscard]] const Marks& chosen() const { return chosen_; }

 private:
  [[nodiscard]] double shareWith(const Mark& mark) const {
    const auto count = std::ranges::count_if(left_, [&](const Attempt& pass) { return mark.isOn(pass); });
    return static_cast<double>(count + 1) / static_cast<double>(left_.size() + 1);
  }

  Marks open_;
  std::vector<Attempt> left_;
  Marks chosen_;
};

}  // namespace

bool Mark::isOn(const Attempt& attempt) const {
  if (kind == Kind::kKey) return Condition{name, values}.holdsFor(attempt.anyCase);
  if (kind == Kind::kStress) return attempt.stresses.has(parseName<Stress>(name, "stress"));
  const std::optional<std::string> value = VariantName::parse(attempt.variant).valueOf(name);
  return value && (values.empty() || std::ranges::count(values, *value) > 0);
}

std::string Mark::text() const {
  const char* prefix = kind == Kind::kKey ? "" : (kind == Kind::kOption ? "option " : "stress ");
  if (values.empty()) return prefix + name;
  const bool isRelation = values.front().find(' ') != std::string::npos;
  return fmt::format("{}{}{}{}", prefix, name, isRelation ? " " : "=", fmt::join(values, " or "));
}

Marks settingsOf(const Case& anyCase) {
  Marks marks;
  const std::string text = caseText(anyCase);
  for (const std::string_view word : split(text, ' ')) {
    if (const auto parts = split(word, '='); parts.size() == 2)
      marks.push_back({Kind::kKey, std::string(parts[0]), {std::string(parts[1])}});
  }
  return marks;
}

Marks needsOf(const Attempt& smallest, bool withSettings) {
  Marks needs;
  for (const std::string_view stress : smallest.stresses.without({Stress::kLoad}).names())
    needs.push_back({Kind::kStress, std::string(stress)});
  for (const auto& [option, value] : VariantName::parse(smallest.variant).options)
    needs.push_back({Kind::kOption, option});
  const Names sizes = sizeKeysOf(smallest.anyCase);
  Case defaults = defaultsLike(smallest.anyCase);
  for (Mark setting : withSettings ? settingsOf(smallest.anyCase) : Marks{}) {
    const Field field = findField(fieldsOf(defaults), setting.name);
    if (std::ranges::count(sizes, setting.name) > 0 || setting.name == "bits" || field.impliedNumber) continue;
    if (!std::holds_alternative<Choice>(field.member) && field.as<bool>() == nullptr)
      setting.values = {"!= " + field.text()};
    needs.push_back(setting);
  }
  return needs;
}

Marks sharedMarks(const Marks& needs, const std::vector<Attempt>& failures, const std::vector<Attempt>& passes) {
  constexpr double kByChance = 1e-4;  // some hundred marks are tried
  constexpr double kLargestShareOfPasses = 0.8;
  const double telling = std::min(std::pow(kByChance, 1 / piecesOfEvidence(failures)), kLargestShareOfPasses);
  Description description(failures, passes);
  for (const Mark& need : needs) {
    // An option that has no "off" is on every run.
    const double largestShare = need.kind == Kind::kOption && !passes.empty() ? 0.95 : 1;
    if (!description.addBest([&](const Mark& mark) { return areOnOneThing(mark, need); }, telling))
      description.addBest([&](const Mark& mark) { return mark == need; }, largestShare);
  }
  // Which families show a fault says more of them than of it.
  const auto isOfFault = [](const Mark& mark) { return mark.name != "data" && mark.name != "bits"; };
  while (description.addBest(isOfFault, telling)) {
  }
  return description.chosen();
}

}  // namespace gpuconform
