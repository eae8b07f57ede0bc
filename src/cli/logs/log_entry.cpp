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

Precision typeNamed(const std::string& name) {
  using enum Precision;
  constexpr auto kEndings = std::to_array<std::pair<std::string_view, Precision>>({{"R_32F", kFloat},
                                                                                   {"DATA_FLOAT", kFloat},
                                                                                   {"R_64F", kDouble},
                                                                                   {"DATA_DOUBLE", kDouble},
                                                                                   {"R_16F", kHalf},
                                                                                   {"DATA_HALF", kHalf},
                                                                                   {"R_16BF", kBfloat16},
                                                                                   {"DATA_BFLOAT16", kBfloat16},
                                                                                   {"R_8F_E4M3", kE4m3},
                                                                                   {"R_8F_E5M2", kE5m2},
                                                                                   {"R_8I", kInt8},
                                                                                   {"R_32I", kInt32}});
  const auto* found = std::ranges::find_if(kEndings, [&](const auto& each) { return name.ends_with(each.first); });
  if (found == kEndings.end()) throw InputError("type " + name);
  return found->second;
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
