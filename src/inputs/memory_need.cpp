#include "src/inputs/memory_need.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/inputs/sparse_pattern.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

double sizeOf(const Operand& operand, int axis) { return static_cast<double>(operand.layout.shape[axis]); }

// A file's entries are counted by its reader, which refuses what cannot fit.
double storedEntries(const Operand& operand) { return operand.source.empty() ? expectedEntries(operand) : 0; }

double outputElements(const Operands& operands) {
  const Operand output = outputOf(operands);
  if (!output.sparsity) return static_cast<double>(output.layout.count());
  const auto [left, right] = factorIndicesOf(operands);
  const double products =
      storedEntries(operands[left]) * storedEntries(operands[right]) / std::max(sizeOf(operands[left], 1), 1.0);
  return std::min(products, sizeOf(output, 0) * sizeOf(output, 1));
}

}  // namespace

bool keepsEstimates(const Case& anyCase) {
  // A function's are quickly made one at a time, and the others' only by the line.
  const double most = partOf<Unary>(anyCase) != nullptr ? 0x1p20 : 0x1p23;
  return partOf<RowOp>(anyCase) != nullptr && outputElements(operandsOf(anyCase)) <= most;
}

double storageBytes(const Case& anyCase) {
  const Operands operands = operandsOf(anyCase);
  double bytes = 0;
  for (const Operand& operand : operands) {
    const double width = formatOf(operand.precision).bytes;
    if (operand.sparsity) {
      const double entries = operand.isWritten() ? outputElements(operands) : storedEntries(operand);
      bytes += entries * (width + sizeof(CsrIndex)) + (sizeOf(operand, 0) + sizeOf(operand, 1)) * sizeof(CsrIndex);
    } else {
      bytes += static_cast<double>(operand.layout.span()) * width;
    }
  }
  return bytes;
}

double memoryNeed(const Case& anyCase, int workers) {
  const Operands operands = operandsOf(anyCase);
  // Ours, each worker's shared copy and a host subject's; the expected result; and for inexact sums, the scales.
  constexpr double kBytesOfScales = 2 * sizeof(double) + sizeof(float);  // Q, L and the count of terms
  const bool needsScales = partOf<SumOp>(anyCase) != nullptr && termsOf(anyCase) != Terms::kExact;
  const double perElement = formatOf(outputOf(operands).precision).bytes + (needsScales ? kBytesOfScales : 0);
  // Of a narrow type, Eigen and a host subject get wide copies, and the rule one of the output.
  const Precision type = precisionOf(anyCase);
  const double wideCopies = isWide(type) || partOf<RowOp>(anyCase) != nullptr
                                ? 0
                                : 2.0 * formatOf(wideTypeOf(type)).bytes / formatOf(type).bytes;
  const double ofEstimate = keepsEstimates(anyCase) ? kBytesOfEstimate : 0;
  return (2 + workers + wideCopies) * storageBytes(anyCase) + (perElement + ofEstimate) * outputElements(operands);
}

std::optional<std::string> memoryShortfall(const Case& anyCase, int workers) {
  const Operands operands = operandsOf(anyCase);
  constexpr double kMostEntries = 0.99 * kLargestCsrIndex;  // a random pattern may have more than expected
  for (const Operand& operand : operands) {
    if (operand.sparsity && (operand.isWritten() ? outputElements(operands) : storedEntries(operand)) > kMostEntries) {
      return fmt::format("operand {} would have 2^31 entries or more, and CSR indices have 32 bits", operand.name);
    }
  }
  const double need = memoryNeed(anyCase, workers);
  if (need <= memoryLimit()) return std::nullopt;
  return fmt::format("it needs about {} of host memory, and there is {}", byteSize(need), byteSize(memoryLimit()));
}

void expectRoomFor(double bytes) {
  expect(bytes <= memoryLimit(), fmt::format("its sizes need {} of memory, and there is {}; check the header",
                                             byteSize(bytes), byteSize(memoryLimit())));
}

}  // namespace gpuconform
