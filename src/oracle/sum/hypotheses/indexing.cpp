#include <fmt/format.h>

#include "gpuconform/ops/case_text.h"
#include "src/oracle/sum/hypotheses/fit.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"

namespace gpuconform {
namespace {

// How code that takes a transposed matrix for a plain one would walk it: with the leading dimension that it was
// given, or with the one that a plain matrix would have.
std::vector<Layout> untransposedLayouts(const Layout& layout) {
  const int rows = layout.rank() - 2;
  const bool areRowsApart = layout.strides[rows] >= layout.strides[rows + 1];
  const int slow = areRowsApart ? rows : rows + 1;
  const int fast = areRowsApart ? rows + 1 : rows;
  std::vector<Layout> layouts(2, layout);
  layouts[0].strides[fast] = layout.strides[slow];
  layouts[1].strides[fast] = layout.shape[slow];
  layouts[0].strides[slow] = layouts[1].strides[slow] = 1;
  std::erase_if(layouts, [&](const Layout& each) { return each.span() > layout.span(); });
  return layouts;
}

}  // namespace

Explanation sortedColumnsAssumed(const Evidence& evidence) {
  Case anyCase = evidence.anyCase();
  std::string sorted;
  for (const Field& field : fieldsOf(anyCase)) {
    if (field.key.ends_with("columns") && field.text() != "sorted") sorted += fmt::format(" {}=sorted", field.key);
  }
  if (sorted.empty() || evidence.observations().empty()) return std::nullopt;
  // A fault of rounding also comes and goes with the order of the terms; only a gross one speaks of the columns.
  // Beside a spike even that looks small, so it is measured on the witness.
  const Judgement& witness = evidence.observations().front().trial->judgement;
  const bool isSlight = witness.error < std::sqrt(formatOf(evidence.precision()).roundoff);
  if (witness.status == Status::kPass || isSlight) return std::nullopt;
  if (evidence.passes(evidence.anyCase())) return std::nullopt;  // a rare race passes any probe by chance
  if (!evidence.passesWith(sorted) || !evidence.passesWith(sorted + " data=signed")) return std::nullopt;
  return "sorted columns are assumed: the same matrix passes with its columns in order";
}

Explanation droppedTranspose(const Evidence& evidence) {
  const Operands operands = operandsOf(evidence.anyCase());
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Operand& operand = operands[index];
    if (!operand.transposed) continue;
    bool fits = false;
    if (operand.sparsity) {
      fits = operand.layout.shape[0] == operand.layout.shape[1] &&
             fitsReinterpretation(evidence, [](Case& other, auto&) { applySettings(other, "trans=n"); });
    } else {
      for (const Layout& layout : untransposedLayouts(operand.layout)) {
        fits = fits || fitsReinterpretation(
                           evidence, [&](Case&, auto& arrays) { arrays[index] = arrays[index].viewedAs(layout); });
      }
    }
    if (fits) return fmt::format("the transpose of {} is dropped", operand.name);
  }
  return std::nullopt;
}

Explanation flippedFilter(const Evidence& evidence) {
  const std::optional<Convolution> op = convolutionOf(evidence.anyCase());
  const auto flip = [&](Case& other, auto&) { applySettings(other, op->flip ? "flip=false" : "flip=true"); };
  if (!op || !fitsReinterpretation(evidence, flip)) return std::nullopt;
  return "the filter is flipped: convolution and cross-correlation are mixed up";
}

}  // namespace gpuconform
