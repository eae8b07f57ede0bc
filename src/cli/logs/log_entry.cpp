#include "src/cli/logs/log_entry.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "gpuconform/ops/input_error.h"
#include "gpuconform/ops/op.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

Index sizeIn(std::string_view text, const std::string& name) {
  const Index size = parseInteger(trim(text)).value_or(-1);
  if (size < 0) throw InputError(name + " is not a size");
  return checkedSum(size, 0);
}

}  // namespace

const LogEntry* LogEntry::find(std::string_view member) const {
  const auto found = std::ranges::find(members, member, &LogEntry::name);
  return found == members.end() ? nullptr : &*found;
}

const LogEntry& LogEntry::operator[](std::string_view member) const {
  if (const LogEntry* found = find(member)) return *found;
  throw InputError("the log gives no " + std::string(member));
}

std::string LogEntry::valueOr(std::string_view member, std::string_view otherwise) const {
  const LogEntry* found = find(member);
  return found != nullptr ? found->value : std::string(otherwise);
}

Index LogEntry::size() const { return sizeIn(value, name); }

Indices LogEntry::sizes() const {
  expect(value.starts_with('[') && value.ends_with(']'), name + " is not a list");
  Indices list;
  for (const std::string_view part : split(std::string_view(value).substr(1, value.size() - 2), ',')) {
    list.push_back(sizeIn(part, name));
  }
  return list;
}

double LogEntry::real() const {
  const double number = parseReal(value).value_or(NAN);
  if (!std::isfinite(number)) throw InputError(name + " is not a finite number");
  return number;
}

Precision precisionOfTypes(const std::vector<std::string>& types) {
  const auto allAre = [&](std::string_view blasName, std::string_view dnnName) {
    return std::ranges::all_of(types,
                               [&](const std::string& type) { return type.ends_with(blasName) || type == dnnName; });
  };
  if (allAre("R_32F", "CUDNN_DATA_FLOAT")) return Precision::kFloat;
  if (allAre("R_64F", "CUDNN_DATA_DOUBLE")) return Precision::kDouble;
  const std::string& type = types.front();
  if (type.ends_with("R_16F") || type == "CUDNN_DATA_HALF") throw InputError("half precision");
  const bool isMixed = std::ranges::count(types, type) != std::ssize(types);
  throw InputError("type " + type + (isMixed ? ", mixed with another" : ""));
}

Index offsetLike(const std::vector<std::string>& addresses, Precision precision) {
  constexpr std::uint64_t kFullAlignment = 256;  // what cudaMalloc promises
  std::uint64_t bits = kFullAlignment;
  for (const std::string& address : addresses) {
    // cuBLAS writes "POINTER (IN HEX:0x0x7fed3be02400)".
    const std::size_t prefix = address.find_last_of("xX");
    if (prefix != std::string::npos) bits |= std::strtoull(address.c_str() + prefix + 1, nullptr, 16);
  }
  const std::uint64_t alignment = std::uint64_t{1} << std::countr_zero(bits);
  return static_cast<Index>(alignment % kFullAlignment) / formatOf(precision).bytes;
}

}  // namespace gpuconform
