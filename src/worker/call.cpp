#include "gpuconform/worker/call.h"

namespace gpuconform {

std::size_t alignmentOf(const Op& op, const Operand& operand) {
  const Index elements =
      op.fence == Fence::kEnd ? operand.layout.span() - operand.layout.offset : operand.layout.offset;
  const auto bytes = static_cast<std::size_t>(elements * formatOf(operand.precision).bytes) | kAlignmentOfBlocks;
  return bytes & -bytes;
}

}  // namespace gpuconform
