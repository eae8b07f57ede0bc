#include "src/inputs/row_inputs.h"

#include "src/inputs/inputs.h"

namespace gpuconform {

Array generateRows(const Operand& operand, int axis, std::uint64_t key,
                   const std::function<double(const RowDraw&)>& value) {
  std::vector<Axis> axes(operand.axes.size());
  axes[axis].summed = true;
  return generateDense(operand, axes, [&, ownKey = hashOf(key, operand.name)](const Sites& sites, double* values) {
    for (Index i = 0; i < sites.count; ++i) {
      const std::uint64_t lineBits = hashOf(ownKey, sites.line[i]);
      values[i] = value({{sites.line[i], sites.position[i], sites.slot[i], sites.slots[i]},
                         lineBits,
                         hashOf(lineBits, sites.slot[i])});
    }
  });
}

std::vector<Array> makeRowInputs(const Case& anyCase, std::uint64_t seed) {
  std::vector<Array> arrays;
  for (const Operand& operand : operandsOf(anyCase)) {
    const auto generated = [&]<class Actual>(const Actual& op) -> Array {
      if constexpr (std::is_base_of_v<RowOp, Actual>) return generate(op, operand, valueKeyOf(op, seed));
      throw std::logic_error("this is no row op");
    };
    arrays.push_back(operand.isRead() && operand.source.empty() ? std::visit(generated, anyCase)
                                                                : givenStorageOf(operand));
  }
  return arrays;
}

}  // namespace gpuconform
