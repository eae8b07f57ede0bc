#include "gpuconform/ops/unary.h"

#include <algorithm>

namespace gpuconform {

Index Unary::impliedCount() const {
  if (data != Family::kAll) return kUnset;
  return std::max<Index>((Index{1} << std::min(8 * formatOf(precision).bytes, 32)) - first, 0);
}

std::vector<Family> Unary::families() const {
  using enum Family;
  std::vector all = {kSigned, kPositive, kSmall, kLarge, kWide, kSubnormal, kNearMultiple, kSpecial};
  if (formatOf(precision).bytes <= 4) all.push_back(kAll);
  return all;
}

std::vector<Unary> Unary::pieces() const {
  constexpr Index kPiece = Index{1} << 22;
  if (data != Family::kAll || !x.empty() || elements() <= kPiece) return {*this};
  std::vector<Unary> all;
  for (Index done = 0; done < elements(); done += kPiece) {
    Unary& piece = all.emplace_back(*this);
    piece.first = first + done;
    piece.count = std::min(kPiece, elements() - done);
  }
  return all;
}

Fields Unary::fields() {
  return {{"fn", fn},         {"count", count, impliedCount()},
          {"offset", offset}, outField(),
          {"data", data},     {"first", first},
          {"fence", fence},   {"x", x}};
}

void Unary::adopt(std::string_view /*operand*/, const Indices& shape) {
  if (count == kImpliedSize) count = Layout::rowMajor(shape).count();
}

void Unary::check() const {
  expectFamilyAmong(families());
  expect(data == Family::kAll || first == 0, "first is for data=all; leave it out");
  expect(data != Family::kAll || elements() <= impliedCount(),
         "first and count reach beyond the last bit pattern; lower one of them");
}

Operands Unary::operands() const {
  const auto vector = [&](std::string_view name, const std::string& source) {
    Operand operand{name, {{"element"}}, {{elements()}, {1}, offset}, source};
    operand.takesAnyShape = true;
    return operand;
  };
  return withOutput({vector("x", x)}, vector("y", ""));
}

}  // namespace gpuconform
