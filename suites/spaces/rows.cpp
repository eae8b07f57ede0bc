#include "fixtures/covering/factors.h"
#include "fixtures/grid.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace {

template <class Op>
Op exampleIn(Precision type) {
  Op op;
  op.precision = type;
  return op;
}

Factor axisFactor() {
  return factorOf<AxisOp>("axis",
                          {levelOfValue<AxisOp>("1", &AxisOp::axis, 1), levelOfValue<AxisOp>("0", &AxisOp::axis, 0)});
}

// Each base comes with a peak and on random signs.
template <class Op>
Space matrixSpace(View view, Precision type, const std::vector<Factor>& own, bool (*isSharp)(const Op&)) {
  const SizeClasses sizes = sizeClassesOf(view, 1);
  Space space;
  space.bases = grid<Op>("m=5 n=6").only(Precision::kFloat).vary({"data=signed", "data=peak"});
  space.factors = {
      allSizesFactor<Op>(view, {{&Op::m, kLargeMatrixSize}, {&Op::n, kLargeMatrixSize}}),
      sizeFactor<Op>("m", &Op::m, sizes),
      sizeFactor<Op>("n", &Op::n, sizes),
      shiftFactor<MatrixOp>("ld_pad", &MatrixOp::ldPad),
      shiftFactor<MatrixOp>("offset", &MatrixOp::offset),
      fenceFactor(),
      rowFamilyFactor<Op>(view, exampleIn<Op>(type), {Family::kSigned, Family::kPeak, Family::kNonfinite}, isSharp)};
  space.factors.insert(space.factors.end(), own.begin(), own.end());
  // Not every `out` goes with argmax, or with ties.
  space.mend = [](Case& anyCase) {
    Op& op = std::get<Op>(anyCase);
    if (op.out != kImpliedType && !isValid(op)) op.out = kImpliedType;
  };
  space.costOf = [](const Case& anyCase) {
    const Op& op = std::get<Op>(anyCase);
    // An element takes the reference as long as so many terms of a product.
    constexpr double kTermsPerElement = 512;
    const double elements = static_cast<double>(op.m) * static_cast<double>(op.n);
    return Cost{2 * elements, kTermsPerElement * elements, static_cast<double>(op.sumLength())};
  };
  return space;
}

bool showsEachTerm(const AxisOp& op) { return op.data == Family::kSigned || op.data == Family::kIntegers; }

// Elsewhere one element of a long line moves the others by less than their rounding.
template <class Op>
bool showsEachElement(const Op& op) {
  constexpr Index kLongestWithoutPeak = 1024;
  return op.data == Family::kPeak || (op.data == Family::kSigned && op.sumLength() <= kLongestWithoutPeak);
}

template <class Op>
Space normSpace(View view, Precision type) {
  const Factor eps = factorOf<NormOp>(
      "eps", {levelOfValue<NormOp>("1e-5", &NormOp::eps, 1e-5), levelOfValue<NormOp>("0.01", &NormOp::eps, 0.01)});
  return matrixSpace<Op>(view, type, {eps}, showsEachElement<Op>);
}

}  // namespace

Space reduceSpace(View view, Precision type) {
  return matrixSpace<Reduce>(
      view, type, {axisFactor(), enumFactor<Reduce, Reduction>("fn", &Reduce::fn)},
      [](const Reduce& op) { return op.addsUp() ? showsEachTerm(op) : op.data == Family::kPeak; });
}

Space scanSpace(View view, Precision type) {
  return matrixSpace<Scan>(view, type, {axisFactor()}, [](const Scan& op) { return showsEachTerm(op); });
}

Space softmaxSpace(View view, Precision type) {
  return matrixSpace<Softmax>(view, type, {axisFactor(), flagFactor<Softmax>("log", &Softmax::log)},
                              showsEachElement<Softmax>);
}

Space layerNormSpace(View view, Precision type) { return normSpace<LayerNorm>(view, type); }
Space rmsNormSpace(View view, Precision type) { return normSpace<RmsNorm>(view, type); }

Space unarySpace(View view, Precision type) {
  Space space;
  space.bases = grid<Unary>("count=1000").only(Precision::kFloat);
  space.factors = {
      sizeFactor<Unary>("count", &Unary::count, sizeClassesOf(view)),
      enumFactor<Unary, UnaryFunction>("fn", &Unary::fn), shiftFactor<Unary>("offset", &Unary::offset), fenceFactor(),
      rowFamilyFactor<Unary>(view, exampleIn<Unary>(type), {Family::kSigned, Family::kPositive}, [](const Unary& op) {
        return op.data == Family::kSigned || op.data == Family::kPositive;
      })};
  space.costOf = [](const Case& anyCase) {
    const auto count = static_cast<double>(std::get<Unary>(anyCase).elements());
    return Cost{2 * count, count};
  };
  return space;
}

}  // namespace gpuconform
