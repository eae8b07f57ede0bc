#include "src/inputs/sites.h"

#include "src/inputs/inputs.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"
#include "src/tensor/walk.h"

namespace gpuconform {
namespace {

// Numbers the elements by the axes for which `counts` holds, and ignores the others.
template <class Predicate>
Layout numberedBy(const Layout& layout, Predicate counts) {
  Layout numbering{layout.shape, Indices(layout.rank())};
  Index stride = 1;
  for (int axis = layout.rank() - 1; axis >= 0; --axis) {
    if (!counts(axis)) continue;
    numbering.strides[axis] = stride;
    stride *= layout.shape[axis];
  }
  return numbering;
}

void writeDense(const Array& packed, const Layout& lines, const Layout& positions, const WriteSites& writeValues) {
  const auto write = [&](const Sites& sites, Index element) {
    Batch values;
    writeValues(sites, values.data());
    store(values, sites.count, packed, element);
  };
  const Walk<3> walk({packed.layout(), lines, positions});
  const auto writeBlock = [&, length = positions.span()](Index begin, Index end) {
    SiteQueue queue(begin, write);
    vectorized([&] {
      walk.visit(begin, end, [&](Run<3> run) {
        queue.add(run.length, [run, length](Index i) {
          const Index position = run.first[2] + i * run.step[2];
          return Site{run.first[1] + i * run.step[1], position, position, length};
        });
      });
    });
    queue.flush();
  };
  forEachBlock(packed.size(), writeBlock, kValuesPerBlock);
}

}  // namespace

Array generateDense(const Operand& operand, const std::vector<Axis>& axes, const WriteSites& write) {
  const Layout& layout = operand.layout;
  const Array packed(operand.precision, layout.withoutGaps());
  // The parts of an axis belong to different lines, so they become an axis of their own.
  Layout split;
  std::vector<bool> runsAlongLine;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    const Index length = layout.shape[axis] / axes[axis].parts;
    const Index stride = packed.layout().strides[axis];
    split.shape.insert(split.shape.end(), {axes[axis].parts, length});
    split.strides.insert(split.strides.end(), {length * stride, stride});
    runsAlongLine.insert(runsAlongLine.end(), {false, axes[axis].summed});
  }
  writeDense(packed.viewedAs(split), numberedBy(split, [&](int axis) { return !runsAlongLine[axis]; }),
             numberedBy(split, [&](int axis) { return runsAlongLine[axis]; }), write);
  if (!layout.hasGaps()) return packed.viewedAs(layout);
  Array array = unsetStorageOf(operand);
  copyElements(packed, array);
  return array;
}

}  // namespace gpuconform
