#include "src/engine/duplicates.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpuconform {
namespace {

enum class Way : std::uint8_t { kSum, kFirst, kLast };
Names namesOf(Way /*tag*/) { return {"all count", "the first counts", "the last counts"}; }

Array readAs(Way way, const Array& matrix) {
  if (way == Way::kSum) return matrix;
  const CsrPattern& stored = *matrix.pattern();
  Regrouped kept{{stored.rows, stored.columns, {0}, {}}, {}};
  Indices placeOfColumn(stored.columns, -1);
  for (Index row = 0; row < stored.rows; ++row) {
    for (CsrIndex entry = stored.indptr[row]; entry < stored.indptr[row + 1]; ++entry) {
      Index& place = placeOfColumn[stored.indices[entry]];
      if (place < kept.pattern.indptr.back()) {
        place = kept.pattern.entries();
        kept.pattern.indices.push_back(stored.indices[entry]);
        kept.origin.push_back(entry);
      } else if (way == Way::kLast) {
        kept.origin[place] = entry;
      }
    }
    kept.pattern.indptr.push_back(static_cast<CsrIndex>(kept.pattern.entries()));
  }
  return gatherEntries(matrix, std::move(kept));
}

}  // namespace

std::optional<std::string> otherWayWithDuplicates(const Reference& reference, const Array& output,
                                                  const Standard& standard) {
  const Operands specifications = operandsOf(reference.anyCase());
  const auto hasDuplicates = [](const Operand& operand) {
    return operand.sparsity && operand.sparsity->pattern == Pattern::kDuplicates;
  };
  if (std::ranges::none_of(specifications, hasDuplicates)) return std::nullopt;
  // A product of two sparse matrices may walk one and scatter the other, so each has its own way.
  const auto [a, b] = factorIndicesOf(specifications);
  const bool hasTwo = hasDuplicates(specifications[b]);
  for (const Way ofB : {Way::kSum, Way::kFirst, Way::kLast}) {
    for (const Way ofA : {Way::kSum, Way::kFirst, Way::kLast}) {
      if (ofB == Way::kSum ? ofA == Way::kSum : !hasTwo) continue;
      std::vector<Array> operands = reference.operands();
      operands[a] = readAs(ofA, operands[a]);
      operands[b] = readAs(ofB, operands[b]);
      if (judge(*makeReference(reference.anyCase(), std::move(operands)), output, standard).status != Status::kPass)
        continue;
      return fmt::format("duplicate columns are not summed, which nobody promises: {} in a{}", nameOf(ofA),
                         hasTwo ? fmt::format(", and {} in b", nameOf(ofB)) : "");
    }
  }
  return std::nullopt;
}

}  // namespace gpuconform
