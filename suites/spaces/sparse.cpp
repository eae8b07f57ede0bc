#include <cmath>

#include "fixtures/covering/factors.h"
#include "fixtures/grid.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace {

bool isDiagonal(const SparseOp& op) { return op.pattern == Pattern::kDiagonal || op.pattern == Pattern::kAntidiagonal; }

// About, and without the one row of huge_row.
double entriesOf(const SparseOp& op, Index rows, Index columns) {
  if (isDiagonal(op)) return static_cast<double>(columns > 0 ? rows : 0);
  const Index filledRows = op.pattern == Pattern::kEmptyRows ? std::max<Index>(rows / 3, rows > 1 ? 1 : 0) : rows;
  return static_cast<double>(filledRows) * static_cast<double>(columns) * op.density;
}

double productsOf(const Case& anyCase) {
  const SparseOp& op = *partOf<SparseOp>(anyCase);
  const double entries = entriesOf(op, op.m, op.k);
  if (const auto* spmm = partOf<Spmm>(anyCase)) return entries * static_cast<double>(spmm->n);
  const auto* spgemm = partOf<Spgemm>(anyCase);
  if (spgemm == nullptr) return entries;
  return entries * (spgemm->self ? entries : entriesOf(op, op.k, spgemm->n)) / std::max<double>(op.k, 1);
}

// So few entries that chance, or a pattern of zeros, may leave no product. An empty size is a level of its own.
bool isTooSparse(const Case& anyCase) {
  constexpr double kFewest = 16;
  const SparseOp& op = *partOf<SparseOp>(anyCase);
  const auto* spmm = partOf<Spmm>(anyCase);
  const auto* spgemm = partOf<Spgemm>(anyCase);
  if (op.m == 0 || op.k == 0 || (spmm != nullptr && spmm->n == 0) || (spgemm != nullptr && spgemm->n == 0))
    return false;
  const bool hasZeros = op.pattern == Pattern::kEmptyRows || op.pattern == Pattern::kStoredZeros;
  if (isDiagonal(op) || (op.density == 1 && !hasZeros)) return false;
  return std::min({entriesOf(op, op.m, op.k), spgemm != nullptr ? entriesOf(op, op.k, spgemm->n) : kFewest,
                   productsOf(anyCase)}) < kFewest;
}

// Kernels choose by the mean length of a row. It must be set after k, which it raises if need be.
Factor rowLengthFactor(View view) {
  const SizeClasses fine = {{0, 1}, {2, 7}, {8, 31}, {32, 255}, {256, 2047}, {2048, 65535}};
  const SizeClasses classes = view == View::kFine ? fine : SizeClasses{{0, 7}, {8, 63}, {64, 4095}};
  Factor factor{"row_length"};
  for (const SizeClass& each : classes) factor.levels.push_back(each.name());
  const auto lengthOf = [](const Case& anyCase) {
    const SparseOp& op = *partOf<SparseOp>(anyCase);
    return isDiagonal(op) ? 1 : std::llround(static_cast<double>(op.k) * op.density);
  };
  factor.levelOf = [=](const Case& anyCase) {
    if (isTooSparse(anyCase)) return kNoLevel;
    return levelWhere(classes, [length = lengthOf(anyCase)](const SizeClass& each) { return each.contains(length); });
  };
  factor.set = [=](Case& anyCase, int level, Draw draw) {
    SparseOp& op = *partOf<SparseOp>(anyCase);
    if (op.k < classes[level].lowest) op.k = classes[level].pick({draw.bits, true});
    const auto length = static_cast<double>(std::max<Index>(classes[level].pick(draw), 1));
    // Few digits keep the name of the test short.
    constexpr double kSteps = 1e5;
    op.density = std::min(1.0, std::ceil(length / std::max<double>(op.k, 1) * kSteps) / kSteps);
  };
  factor.hides = [=](const Case& anyCase) {
    if (isTooSparse(anyCase)) return Hides::kEverything;
    // One entry has no order. On a diagonal, the pattern says so.
    return lengthOf(anyCase) < 2 && partOf<SparseOp>(anyCase)->k > 1 && !isDiagonal(*partOf<SparseOp>(anyCase))
               ? Hides::kFeatures
               : Hides::kNothing;
  };
  return factor;
}

Factor patternFactor(View view) {
  const auto level = [](Pattern pattern, Hides hides = Hides::kNothing) {
    return levelOfValue<SparseOp>(std::string(nameOf(pattern)), &SparseOp::pattern, pattern, hides);
  };
  std::vector levels = {level(Pattern::kRandom), level(Pattern::kEmptyRows), level(Pattern::kHugeRow)};
  if (view == View::kFine) {
    // A zero hides the term that it stands in, and subjects may decline duplicates.
    levels.insert(levels.end(),
                  {level(Pattern::kStoredZeros, Hides::kEverything), level(Pattern::kDiagonal, Hides::kFeatures),
                   level(Pattern::kAntidiagonal, Hides::kFeatures), level(Pattern::kDuplicates, Hides::kEverything)});
  }
  return factorOf<SparseOp>("pattern", levels, Hides::kEverything);
}

// `sizes` are the op's own beside m and k, and `features` likewise.
template <class Op>
Space sparseSpace(View view, Precision type, const Cases<Op>& shapes, const std::vector<Factor>& sizes,
                  const std::vector<Factor>& features) {
  Space space;
  space.bases =
      shapes.only(Precision::kFloat).vary(&Op::density, {1, 0.05, 0.004, 0.0003}).vary(baseFamiliesOf(view, type));
  std::vector<std::pair<Access<Op, Index>, Index>> all = {{&Op::m, kLargeMatrixSize}, {&Op::k, kLargeMatrixSize}};
  if constexpr (requires { &Op::n; }) all.emplace_back(&Op::n, kLargeMatrixSize);
  space.factors = {allSizesFactor<Op>(view, all), sizeFactor<Op>("m", &Op::m, sizeClassesOf(view)),
                   sizeFactor<Op>("k", &Op::k, sizeClassesOf(view))};
  space.factors.insert(space.factors.end(), sizes.begin(), sizes.end());
  space.factors.insert(
      space.factors.end(),
      {rowLengthFactor(view), patternFactor(view), enumFactor<Op, Trans>("trans", &Op::trans),
       enumFactor<Op, Columns>("columns", &Op::columns), alphaFactor(view), fenceFactor(), familyFactor(view, type)});
  space.factors.insert(space.factors.end(), features.begin(), features.end());
  return space;
}

// An entry has a value and an index.
double storageOf(const SparseOp& op, Index rows, Index columns) {
  return 2 * entriesOf(op, rows, columns) + static_cast<double>(rows + columns);
}

}  // namespace

Space spmvSpace(View view, Precision type) {
  Space space = sparseSpace(view, type, grid<Spmv>().vary({"m=4 k=3", "m=50 k=50"}), {},
                            {betaFactor(), shiftFactor("offset", &Spmv::offset)});
  space.costOf = [](const Case& anyCase) {
    const Spmv& op = std::get<Spmv>(anyCase);
    return Cost{storageOf(op, op.m, op.k), productsOf(anyCase)};
  };
  return space;
}

Space spmmSpace(View view, Precision type) {
  Space space = sparseSpace(view, type, grid<Spmm>().vary({"m=3 k=2 n=4", "m=50 k=50 n=4"}),
                            {sizeFactor<Spmm>("n", &Spmm::n, sizeClassesOf(view))},
                            {betaFactor(), enumFactor<Spmm, MatrixLayout>("layout", &Spmm::layout),
                             shiftFactor("ld_pad", &Spmm::ldPad), shiftFactor("offset", &Spmm::offset)});
  space.costOf = [](const Case& anyCase) {
    const Spmm& op = std::get<Spmm>(anyCase);
    const Index dense = op.isRowMajor() ? (op.m + op.k) * op.ldb() : (op.ldb() + op.ldc()) * op.n;
    return Cost{storageOf(op, op.m, op.k) + static_cast<double>(dense), productsOf(anyCase)};
  };
  return space;
}

Space spgemmSpace(View view, Precision type) {
  const Level<Spgemm> self = {"true", [](const Spgemm& op) { return op.self; },
                              [](Spgemm& op, Draw) {
                                op.self = true;
                                op.trans = Trans::kT;
                                op.m = op.n = std::max(op.m, op.n);
                              }};
  // Where m and n are both large, only a long k lets the factors be so sparse that the result stays small.
  Space space = sparseSpace(
      view, type,
      grid<Spgemm>().vary({"m=1 k=3 n=1", "m=4 k=3 n=4", "m=50 k=50 n=50", "m=600 k=50 n=600", "m=4 k=5000 n=4"}),
      {sizeFactor<Spgemm>("n", &Spgemm::n, sizeClassesOf(view))},
      {enumFactor<Spgemm, Columns>("b_columns", &Spgemm::bColumns),
       factorOf<Spgemm>("self", {levelOfValue<Spgemm>("false", &Spgemm::self, false), self})});
  space.costOf = [](const Case& anyCase) {
    // A product of two sparse entries takes as long as many dense ones.
    constexpr double kTermsPerProduct = 16;
    const Spgemm& op = std::get<Spgemm>(anyCase);
    const double huge = op.pattern == Pattern::kHugeRow ? static_cast<double>(op.m * op.n) * op.density : 0;
    const double products = productsOf(anyCase) + huge;
    const double result = std::min(products, static_cast<double>(op.m * op.n));
    const double longestRow =
        op.pattern == Pattern::kHugeRow ? entriesOf(op, op.k, op.n) : products / std::max<double>(op.m, 1);
    return Cost{storageOf(op, op.m, op.k) + storageOf(op, op.k, op.n) + 2 * result, kTermsPerProduct * products,
                longestRow};
  };
  return space;
}

}  // namespace gpuconform
