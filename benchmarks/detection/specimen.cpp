#include "specimen.h"

#include <bit>

namespace gpuconform::detection {

double Element::divided(const Divider& divider) const {
  const auto [x, y] = sum.terms[0];
  return std::holds_alternative<Modulus>(anyCase) ? divide(Modulus{}, divider, x, y)
                                                  : divide(IntDivide{}, divider, x, y);
}

double Element::value() const {
  return partOf<DivisionOp>(anyCase) != nullptr ? divided(divider()) : plainSum(sum, precision(), 1);
}

bool Specimen::isFor(std::string_view anOp, Precision aPrecision) const {
  const bool hasType = anOp == Gemm::kName || formatOf(aPrecision).bytes > 1;
  const Case example = defaultCase(anOp);
  return hasType && (op.empty() ? partOf<RowOp>(example) == nullptr : op == anOp) &&
         precision.value_or(aPrecision) == aPrecision;
}

bool Specimen::takes(const Case& anyCase) const {
  if ((firesOn && !firesOn(anyCase)) || !featuresOf(anyCase).without(traits.features).empty()) return false;
  const bool isFaulty = group != Group::kCorrect;
  const auto elements = static_cast<double>(outputOf(operandsOf(anyCase)).layout.count());
  if (rows) {
    const auto* attention = partOf<Attention>(anyCase);
    const double work = attention != nullptr ? elements * static_cast<double>(attention->kvLen) / 32
                                             : static_cast<double>(operandsOf(anyCase)[0].layout.count());
    return work <= (takesLargeCases ? 3e6 : 70'000);
  }
  const auto* sparse = partOf<SparseOp>(anyCase);
  const double terms = elements * static_cast<double>(sumLengthOf(anyCase)) * (sparse != nullptr ? sparse->density : 1);
  if (takesLargeCases) return !firesOn || terms <= 2e7;
  const double mostTerms = isFaulty ? 1e6 : 1.5e5;  // a correct one runs every op under every seed
  return elements <= (isFaulty ? 70'000 : 12'000) && sumLengthOf(anyCase) <= 200'000 &&
         terms <= (elements <= 32 ? 2.5e6 : mostTerms);
}

void Specimen::run(Case anyCase, std::vector<Array>& operands) const {
  if (before) before(anyCase, operands);
  if (rows) return rows(anyCase, operands);
  const Operand output = outputOf(operandsOf(anyCase));
  if (const auto* product = std::get_if<Spgemm>(&anyCase))
    operands.back() = converted(multiply(*product, {widened(operands[0]), widened(operands[1])}), output.precision);
  const Array& result = operands.back();
  const Array numbering = result.pattern() ? result : result.viewedAs(result.layout().withoutGaps());
  const auto* division = partOf<DivisionOp>(anyCase);
  const auto sums = division == nullptr ? std::optional<Sums>(std::in_place, anyCase, operands) : std::nullopt;

  for (Index number = 0, count = result.layout().count(); number < count; ++number) {
    Element element{anyCase, output.layout.shape, numbering.coordinatesOf(number), {}, 0};
    const Indices& at = element.at;
    if (output.fill && !isFilled(output.fill == Fill::kLower ? Fill::kLower : Fill::kUpper, at[0], at[1])) continue;
    const Index position = result.pattern() ? number : result.layout().positionOf(at);
    element.old = result[position];
    element.sum = sums ? sums->sumAt(at)
                       : Sum{{{operands[0][division->offset + number * division->xStep()],
                               operands[1][division->offset + number * division->yStep()]}}};
    std::optional<double> value = compute(element);
    if (value) value = finish(element, *value);
    if (value) result.set(position, *value);
    if (value && output.fill == Fill::kFull) result.set(result.layout().positionOf({at[1], at[0]}), *value);
  }
  if (after) after(anyCase, operands);
}

double roundedTo(int bits, double value) {
  if (!std::isfinite(value)) return value;
  const auto raw = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t unit = std::uint64_t{1} << (53 - bits);
  return std::bit_cast<double>((raw + unit / 2 - ((raw & unit) == 0 ? 1 : 0)) & -unit);  // ties go to even
}

double cutTo(int bits, long double value) {
  const auto nearest = static_cast<double>(value);
  if (!std::isfinite(nearest)) return nearest;
  const std::uint64_t towardZero =
      std::bit_cast<std::uint64_t>(nearest) - (std::abs(nearest) > std::abs(value) ? 1 : 0);
  return std::bit_cast<double>(towardZero & -(std::uint64_t{1} << (53 - bits)));
}

Compute withInputs(double (*convert)(int, double), int bits) {
  return [=](Element& element) {
    for (Term& term : element.sum.terms) term = {convert(bits, term.left), convert(bits, term.right)};
    return element.value();
  };
}

}  // namespace gpuconform::detection
