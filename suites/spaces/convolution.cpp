#include "fixtures/covering/factors.h"
#include "fixtures/grid.h"
#include "src/support/blocks.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace {

// Gives the image room for two outputs along each axis. The factors of the sizes come later, and may take it back.
template <class Conv>
void makeRoom(Conv& op) {
  const auto roomFor = [](const ConvAxis& axis) {
    return std::max(axis.input, (axis.filter - 1) * axis.dilation + axis.stride + 2);
  };
  const auto axes = op.axes();
  if (op.spatialRank() == 3) op.d = roomFor(axes[0]);
  op.h = roomFor(axes[1]);
  op.w = roomFor(axes[2]);
}

bool meetsImage(const ConvAxis& axis) {
  for (Index tap = 0; tap < axis.filter; ++tap) {
    const Index start = tap * axis.dilation - axis.pad;
    const Index first = start >= 0 ? 0 : partsOf(-start, axis.stride);
    if (first < axis.output && start + first * axis.stride < axis.input) return true;
  }
  return false;
}

// Pads an image that its filter would miss, or not fit.
template <class Conv>
void mend(Case& anyCase) {
  Conv& op = *partOf<Conv>(anyCase);
  const int rank = op.spatialRank();
  for (int axis = 0; axis < rank; ++axis) {
    while (!meetsImage(op.axes()[3 - rank + axis])) {
      op.pad.resize(rank, op.pad[0]);
      ++op.pad[axis];
    }
  }
  if (std::ranges::min(op.pad) == std::ranges::max(op.pad)) op.pad.resize(1);
}

template <class Conv>
Factor rankFactor() {
  return factorOf<Conv>("rank", {{"2", [](const Conv& op) { return op.spatialRank() == 2; }, [](Conv&, Draw) {}},
                                 {"3", [](const Conv&) { return true; },
                                  [](Conv& op, Draw draw) {
                                    op.t = between(draw.bits, 1, 3);
                                    op.d = op.t + 1;
                                  }}});
}

template <class Conv>
Factor filterFactor(View view) {
  std::vector<Level<Conv>> levels;
  const auto add = [&](std::string name, const SizeClass& rows, const SizeClass& columns) {
    levels.push_back({std::move(name), [=](const Conv& op) { return rows.contains(op.r) && columns.contains(op.s); },
                      [=](Conv& op, Draw draw) {
                        op.r = rows.pick(draw);
                        op.s = columns.pick({scramble(draw.bits), draw.isLean});
                        makeRoom(op);
                      }});
  };
  for (const Index size : view == View::kFine ? Indices{1, 2, 3, 4, 5, 6, 7} : Indices{1, 3, 5, 7}) {
    add(std::to_string(size) + "x" + std::to_string(size), {size, size}, {size, size});
  }
  levels[0].hides = Hides::kFeatures;  // such as dilation and flip
  add("row", {1, 1}, {2, 11});
  add("column", {2, 11}, {1, 1});
  add("wide", {2, 3}, {4, 7});
  if (view == View::kFine) add("tall", {4, 7}, {2, 3});
  return factorOf<Conv>("filter", levels);
}

// A stride, a padding or a dilation: from `lowest` up on all axes, or unlike on height and width.
template <class Conv>
Factor stepFactor(std::string name, Indices Conv::* steps, Index lowest) {
  const auto isUniform = [=](const Conv& op) { return std::ranges::min(op.*steps) == std::ranges::max(op.*steps); };
  std::vector<Level<Conv>> levels;
  for (const Index step : {lowest, lowest + 1, lowest + 2}) {
    const bool isLast = step == lowest + 2;
    levels.push_back({std::to_string(step) + (isLast ? ".." : ""),
                      [=](const Conv& op) { return isUniform(op) && std::min((op.*steps)[0], lowest + 2) == step; },
                      [=](Conv& op, Draw draw) {
                        op.*steps = {step + (isLast ? between(draw.bits, 0, 1) : 0)};
                        makeRoom(op);
                      }});
  }
  levels.push_back({"unlike", [](const Conv&) { return true; },
                    [=](Conv& op, Draw draw) {
                      (op.*steps).assign(op.spatialRank(), lowest);
                      (op.*steps).rbegin()[between(draw.bits, 0, 1)] += between(scramble(draw.bits), 1, 2);
                      makeRoom(op);
                    }});
  return factorOf<Conv>(std::move(name), levels);
}

// Along an axis with one output, a stride does not show.
template <class Conv>
Factor extentFactor(std::string name, Index Conv::* extent, int axis, View view) {
  Factor factor = sizeFactor<Conv>(std::move(name), extent, sizeClassesOf(view, 1));
  factor.hides = [=](const Case& anyCase) {
    const ConvAxis along = partOf<Conv>(anyCase)->axes()[axis];
    return std::min(along.input, along.output) == 1 ? Hides::kFeatures : Hides::kNothing;
  };
  return factor;
}

// It must be set after the channels and filters, which it rounds.
template <class Conv>
Factor groupsFactor() {
  const auto divideInto = [](Conv& op, Index groups) {
    op.groups = groups;
    op.c = partsOf(op.c, groups) * groups;
    op.k = op.k < 2 * groups ? groups : partsOf(op.k, groups) * groups;
  };
  return factorOf<Conv>("groups", {levelOfValue<Conv>("1", &Conv::groups, 1),
                                   {"several", [](const Conv& op) { return op.groups < op.c; },
                                    [=](Conv& op, Draw draw) {
                                      const Index groups = between(draw.bits, 2, op.c > 8 ? 4 : 2);
                                      op.c = std::max(op.c, 2 * groups);
                                      divideInto(op, groups);
                                    }},
                                   {"depthwise", [](const Conv&) { return true; },
                                    [=](Conv& op, Draw) { divideInto(op, std::max<Index>(op.c, 2)); }}});
}

// A long stride keeps the maps small, where two sizes are large.
template <class Op>
std::vector<Case> basesOf(View view, Precision type) {
  return grid<Op>()
      .only(Precision::kFloat)
      .vary({"n=2 c=3 h=5 w=4 k=4 r=2 s=2", "n=2 c=3 h=3 w=3 k=2 r=2 s=2", "n=2 c=3 h=3 w=2 k=2 r=2 s=1",
             "n=2 c=3 h=2 w=3 k=2 r=1 s=2", "n=1 c=1 h=1 w=1 k=1 r=1 s=1", "n=1 c=1 h=1 w=1 k=1 r=1 s=1 stride=32"})
      .vary(baseFamiliesOf(view, type));
}

// A spike in a filter reaches every sum, and one in an image only a few. `nonfinite` spoils the fourth image first.
template <class Op>
std::vector<Case> basesOfWindows(View view, Precision type) {
  std::vector<Case> bases = basesOf<Op>(view, type);
  for (Case& base : bases) {
    Op& op = std::get<Op>(base);
    if (op.data == Family::kSpikeB) op.data = Family::kSpikeA;
    if (op.n > 1) op.n = 4;
  }
  return bases;
}

Cost costOfConvolution(const Case& anyCase) {
  const Convolution op = convolutionOf(anyCase).value();
  const double maps = static_cast<double>(op.n * op.k) * static_cast<double>(op.positionsInMap());
  const double images = static_cast<double>(op.n * op.c) * static_cast<double>(op.d * op.h * op.w);
  const Index channels = op.c / op.groups;
  const auto weights = static_cast<double>(op.k * channels * op.taps());
  // The reference of backward data also multiplies the zeros that a stride leaves.
  const bool isOfImages = std::holds_alternative<ConvBackwardData>(anyCase);
  const double positions = isOfImages ? images / static_cast<double>(op.c) : maps / static_cast<double>(op.k);
  // Libraries launch kernels for each group.
  constexpr double kStepsPerGroup = 256;
  return {images + maps + weights, positions * weights,
          std::max(static_cast<double>(sumLengthOf(anyCase)), kStepsPerGroup * static_cast<double>(op.groups))};
}

template <class Conv>
Space convolutionSpace(View view, Precision type, std::vector<Case> bases) {
  const SizeClasses sizes = sizeClassesOf(view, 1);
  Space space;
  space.bases = std::move(bases);
  space.factors = {
      rankFactor<Conv>(),
      filterFactor<Conv>(view),
      stepFactor<Conv>("stride", &Conv::stride, 1),
      stepFactor<Conv>("dilation", &Conv::dilation, 1),
      stepFactor<Conv>("pad", &Conv::pad, 0),
      allSizesFactor<Conv>(view, {{&Conv::n, 8}, {&Conv::c, 64}, {&Conv::h, 16}, {&Conv::w, 16}, {&Conv::k, 64}}),
      sizeFactor<Conv>("n", &Conv::n, sizes),
      sizeFactor<Conv>("c", &Conv::c, sizes),
      extentFactor<Conv>("h", &Conv::h, 1, view),
      extentFactor<Conv>("w", &Conv::w, 2, view),
      sizeFactor<Conv>("k", &Conv::k, sizes),
      groupsFactor<Conv>(),
      enumFactor<Conv, ImageLayout>("layout", &Conv::layout),
      flagFactor<Conv>("flip", &Conv::flip),
      alphaFactor(view),
      betaFactor(),
      shiftFactor<Conv>("offset", &Conv::offset),
      fenceFactor(),
      familyFactor(view, type)};
  space.mend = mend<Conv>;
  space.costOf = costOfConvolution;
  return space;
}

}  // namespace

Space convBackwardFilterSpace(View view, Precision type) {
  return convolutionSpace<ConvBackwardFilter>(view, type, basesOf<ConvBackwardFilter>(view, type));
}
Space convForwardSpace(View view, Precision type) {
  return convolutionSpace<ConvForward>(view, type, basesOfWindows<ConvForward>(view, type));
}
Space convBackwardDataSpace(View view, Precision type) {
  return convolutionSpace<ConvBackwardData>(view, type, basesOfWindows<ConvBackwardData>(view, type));
}

}  // namespace gpuconform
