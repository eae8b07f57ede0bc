#include "fixtures/covering/factors.h"
#include "fixtures/grid.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace {

double productOf(Index left, Index right) { return static_cast<double>(left) * static_cast<double>(right); }

Factor batchFactor(View view) {
  const SizeClasses fine = {{1, 1}, {2, 7}, {8, 63}, {64, 511}, {512, 4095}, {4096, 65535}};
  return countFactor<Gemm>("batch", &Gemm::batch, view == View::kFine ? fine : SizeClasses{{1, 1}, {2, 7}, {8, 63}});
}

// It must be set after the batch, without which there is no gap.
Factor batchGapFactor() {
  return factorOf<Gemm>("batch_gap", {levelOfValue<Gemm>("0", &Gemm::batchGap, 0),
                                      {"some", [](const Gemm& op) { return op.batch > 1; },
                                       [](Gemm& op, Draw draw) {
                                         op.batchGap = between(draw.bits, 1, 8);
                                         op.batch = std::max<Index>(op.batch, 2);
                                       }}});
}

// Whole tiles, and lines and pointers that are aligned to 16 bytes in any type. Types of 8 bits also need both factors
// to be stored along k.
void keepAligned(Space& space, Precision type) {
  constexpr Index kAlignment = 16;
  const bool needsTurning = formatOf(type).bytes == 1;
  std::erase_if(space.factors, [&](const Factor& factor) {
    constexpr std::array kUnaligning = {"batch_gap", "ld_pad", "offset"};
    return std::ranges::count(kUnaligning, factor.name) > 0 || (factor.name == "trans" && needsTurning);
  });
  space.factors.push_back(factorOf<Gemm>(
      "ld_pad", {levelOfValue<Gemm>("0", &Gemm::ldPad, 0), levelOfValue<Gemm>("aligned", &Gemm::ldPad, kAlignment)}));
  for (Case& base : space.bases) applySettings(base, "m=32 n=32 k=64");
  space.mend = [=](Case& anyCase) {
    Gemm& op = std::get<Gemm>(anyCase);
    if (needsTurning) op.trans = op.isRowMajor() ? Transposes::kNT : Transposes::kTN;
  };
  space.isAligned = [=](const Case& anyCase) {
    const Gemm& op = std::get<Gemm>(anyCase);
    const bool isAlongK = op.storesRowsOfA() && !op.storesRowsOfB();
    return (op.m | op.n | op.k | op.ldPad | op.offset | op.batchGap) % kAlignment == 0 && (isAlongK || !needsTurning);
  };
}

}  // namespace

Space gemmSpace(View view, Precision type) {
  const SizeClasses sizes = sizeClassesOf(view);
  Space space;
  space.bases = grid<Gemm>("m=3 n=4 k=3").only(Precision::kFloat).vary(baseFamiliesOf(view, type));
  space.factors = {
      allSizesFactor<Gemm>(view,
                           {{&Gemm::m, kLargeMatrixSize}, {&Gemm::n, kLargeMatrixSize}, {&Gemm::k, kLargeMatrixSize}}),
      sizeFactor<Gemm>("m", &Gemm::m, sizes),
      sizeFactor<Gemm>("n", &Gemm::n, sizes),
      sizeFactor<Gemm>("k", &Gemm::k, sizes),
      enumFactor<Gemm, Transposes>("trans", &Gemm::trans),
      alphaFactor(view),
      betaFactor(),
      batchFactor(view),
      batchGapFactor(),
      shiftFactor("ld_pad", &Gemm::ldPad),
      shiftFactor("offset", &Gemm::offset),
      fenceFactor(),
      familyFactor(view, type),
      zerosFactor(view, "a_density", &Gemm::aDensity),
      zerosFactor(view, "b_density", &Gemm::bDensity)};
  space.costOf = [](const Case& anyCase) {
    const Gemm& op = std::get<Gemm>(anyCase);
    return Cost{productOf(op.batch, op.strideA() + op.strideB() + op.strideC()),
                productOf(op.batch * op.k, op.m * op.n)};
  };
  if (view == View::kAligned) keepAligned(space, type);
  return space;
}

Space syrkSpace(View view, Precision type) {
  const SizeClasses sizes = sizeClassesOf(view);
  Space space;
  space.bases = grid<Syrk>("n=3 k=3").only(Precision::kFloat).vary(baseFamiliesOf(view, type));
  space.factors = {allSizesFactor<Syrk>(view, {{&Syrk::n, kLargeMatrixSize}, {&Syrk::k, kLargeMatrixSize}}),
                   sizeFactor<Syrk>("n", &Syrk::n, sizes),
                   sizeFactor<Syrk>("k", &Syrk::k, sizes),
                   enumFactor<Syrk, Trans>("trans", &Syrk::trans),
                   enumFactor<Syrk, Fill>("fill", &Syrk::fill),
                   alphaFactor(view),
                   betaFactor(),
                   shiftFactor("ld_pad", &Syrk::ldPad),
                   shiftFactor("offset", &Syrk::offset),
                   fenceFactor(),
                   familyFactor(view, type),
                   zerosFactor(view, "density", &Syrk::density)};
  space.costOf = [](const Case& anyCase) {
    const Syrk& op = std::get<Syrk>(anyCase);
    return Cost{productOf(op.lda(), op.transposesA() ? op.n : op.k) + productOf(op.ldc(), op.n),
                productOf(op.n * op.n, op.k)};
  };
  return space;
}

}  // namespace gpuconform
