#include <algorithm>

#include "src/ops/arithmetic_class.h"
#include "src/support/text.h"
#include "src/verdict/known_faults.h"
#include "src/verdict/version.h"
#include "src/verdict/yaml_file.h"

namespace gpuconform {
namespace {

constexpr const char* kBuiltInKnownFaults =
#include "known-faults.yaml.inc"
    ;

Indices readVersion(const std::string& text) {
  const auto version = versionOf(text);
  expect(version.has_value(), quote(text) + " is no version; write numbers and dots, as in 12.6.3");
  return *version;
}

std::vector<YamlValue> oneOrMany(const YamlValue& value) {
  if (!value.isList()) return {value};
  if (value.items().empty()) value.refuse("an empty list matches nothing; add a value, or remove the key");
  return value.items();
}

std::vector<std::string> textsOf(const YamlValue& value) {
  std::vector<std::string> texts;
  for (const YamlValue& item : oneOrMany(value)) texts.push_back(item.text());
  return texts;
}

std::vector<Condition> readConditions(const YamlValue& when, const std::string& op) {
  Case sample = defaultCase(op);
  Names keys;
  for (const Field& field : fieldsOf(sample)) keys.push_back(field.key);
  std::vector<Condition> conditions;
  for (const YamlValue::Entry& entry : when.entries(keys)) {
    conditions.push_back({std::string(entry.key), textsOf(entry.value)});
    for (const YamlValue& item : oneOrMany(entry.value)) {
      item.read([&](const std::string& text) { return Condition{conditions.back().key, {text}}.holdsFor(sample); });
    }
  }
  // Its conditions may have slipped out of it, or into a comment.
  if (conditions.empty()) when.refuse("an empty 'when' would excuse every case; add a condition, or remove the key");
  return conditions;
}

std::vector<std::string> readCauses(const YamlValue& value) {
  std::vector<std::string> causes;
  for (const std::string& text : textsOf(value)) {
    if (!text.empty()) causes.push_back(lowercase(text));
  }
  return causes;
}

std::vector<TypeSelector> readTypes(const YamlValue& value) {
  std::vector<TypeSelector> types;
  for (const YamlValue& item : oneOrMany(value))
    types.push_back(item.read([](const auto& text) { return TypeSelector(text); }));
  return types;
}

double readMaxError(const std::string& text) {
  const double error = parseReal(text).value_or(-1);
  expect(std::isfinite(error) && error >= 0, "max_error is " + quote(text) + "; write a finite number from 0 up");
  return error;
}

double readMaxShare(const std::string& text) {
  const double share = parseReal(text).value_or(-1);
  expect(share >= 0 && share <= 1, "max_share is " + quote(text) + "; write a number from 0 to 1");
  return share;
}

Arithmetic readClass(const std::string& text) {
  const auto arithmetic = parseName<Arithmetic>(text, "class");
  expect(classOf(arithmetic).summation != Summation::kTransformed,
         quote(text) + " is judged on few cases, so it would excuse anything on the others; use max_error");
  return arithmetic;
}

std::vector<Status> readStatuses(const YamlValue& value) {
  std::vector<Status> statuses;
  for (const YamlValue& item : oneOrMany(value)) {
    statuses.push_back(item.read([](const std::string& text) {
      findName({"fail", "crash", "timeout"}, text, "status");
      return parseName<Status>(text, "status");
    }));
  }
  return statuses;
}

decltype(KnownFault::options) readOptions(const YamlValue& value) {
  decltype(KnownFault::options) options;
  for (const YamlValue& item : oneOrMany(value)) {
    item.read([&](const std::string& text) {
      const auto parts = split(text, '=');
      expect(parts.size() <= 2 && !trim(parts[0]).empty(), quote(text) + " is no option; write one as in splits=*");
      options[std::string(trim(parts[0]))].emplace_back(parts.size() == 1 ? "*" : trim(parts[1]));
    });
  }
  return options;
}

Stresses readStresses(const YamlValue& value) {
  Stresses stresses;
  for (const YamlValue& item : oneOrMany(value))
    stresses.set(item.read([](const std::string& text) { return parseName<Stress>(text, "stress"); }), true);
  return stresses;
}

bool readTruth(const std::string& text) { return findName({"false", "true"}, text, "value") == 1; }

void expectCoherent(const KnownFault& fault, const YamlValue& item) {
  if (fault.op.empty() || fault.subjects.empty() || fault.reason.empty()) {
    item.refuse("a known fault needs an op, a subject and a reason; add what is missing");
  }
  if (fault.avoids && std::ranges::count(fault.statuses, Status::kFail) > 0)
    item.refuse("only a crash or a hang is avoided; add 'status: crash' or 'status: timeout'");
  if (fault.library.empty() && fault.boundsVersions()) {
    item.refuse("from and through are versions of a library; add one, as in 'library: cusparse'");
  }
  if (!isWithin(fault.firstVersion, {}, fault.lastVersion)) item.refuse("from is later than through; swap them");
}

KnownFault readFault(const YamlValue& item) {
  KnownFault fault;
  fault.fileName = item.fileName();
  fault.place = item.place();
  const auto entries =
      item.entries({"op", "precision", "subject", "variant", "options", "stress", "device", "status", "avoid", "cause",
                    "max_error", "max_share", "within_class", "library", "from", "through", "when", "reason"});
  for (const auto& [key, value] : entries) {
    if (key == "op") fault.op = opNameOf(value.read(defaultCase));
    if (key == "precision") fault.types = readTypes(value);
    if (key == "subject") fault.subjects = textsOf(value);
    if (key == "variant") fault.variants = textsOf(value);
    if (key == "options") fault.options = readOptions(value);
    if (key == "stress") fault.stresses = readStresses(value);
    if (key == "device") fault.devices = textsOf(value);
    if (key == "status") fault.statuses = readStatuses(value);
    if (key == "avoid") fault.avoids = value.read(readTruth);
    if (key == "cause") fault.causes = readCauses(value);
    if (key == "max_error") fault.maxError = value.read(readMaxError);
    if (key == "max_share") fault.maxShare = value.read(readMaxShare);
    if (key == "within_class") fault.withinClass = value.read(readClass);
    if (key == "library") fault.library = lowercase(value.text());
    if (key == "from") fault.firstVersion = value.read(readVersion);
    if (key == "through") fault.lastVersion = value.read(readVersion);
    if (key == "reason") fault.reason = trim(value.text());
  }
  expectCoherent(fault, item);
  const auto when = std::ranges::find(entries, "when", &YamlValue::Entry::key);
  if (when != entries.end()) fault.conditions = readConditions(when->value, fault.op);
  return fault;
}

}  // namespace

std::vector<KnownFault> parseKnownFaults(const std::string& text, const std::string& fileName) {
  std::vector<KnownFault> faults;
  for (const auto& [key, value] : YamlValue::parse(text, fileName).entries({"version", "faults"})) {
    if (key == "version") {
      value.expectVersionOne();
    } else {
      for (const YamlValue& item : value.items()) faults.push_back(readFault(item));
    }
  }
  return faults;
}

std::vector<KnownFault> builtInKnownFaults() {
  std::vector<KnownFault> faults = parseKnownFaults(kBuiltInKnownFaults, "known-faults.yaml");
  for (KnownFault& fault : faults) fault.isBuiltIn = true;
  return faults;
}

}  // namespace gpuconform
