#include "reference/ops.h"
#include "reference/tiles.h"

namespace gpuconform {
namespace {

// The matrices in the last two axes of `array`, from an entry, a row and a column on.
template <class T>
Matrices<const T> matricesFrom(const Array& array, Index entry, Index row, Index column) {
  const Layout& layout = array.layout();
  const Index entryStep = layout.strides[0];
  const Index rowStep = layout.strides[layout.rank() - 2];
  const Index columnStep = layout.strides.back();
  return {array.storage<T>() + layout.offset + entry * entryStep + row * rowStep + column * columnStep, entryStep,
          rowStep, columnStep};
}

// With the type known, the cache misses of a strided line overlap.
void readLine(const Array& factor, Index first, Index step, std::vector<Term>& terms, double Term::* side) {
  withAnyType(factor.precision(), [&]<class T>(T) {
    for (Index l = 0; l < std::ssize(terms); ++l) terms[l].*side = factor.storage<T>()[first + l * step];
  });
}

Array transposeOf(const Array& matrices) { return matrices.viewedAs(matrices.layout().transposed()); }

}  // namespace

Array multiply(const Gemm& op, const Factors& factors, const std::optional<PlainOrder>& order) {
  if (op.isRowMajor())
    return transposeOf(multiply(op.inOtherLayout(), {transposeOf(factors.right), transposeOf(factors.left)}, order));
  const Layout layout =
      op.batch == 1 ? Layout::packed({op.m, op.n}, {1, 0}) : Layout::packed({op.batch, op.m, op.n}, {0, 2, 1});
  Array product(factors.left.precision(), layout);
  withType(product.precision(), [&]<class T>(T) {
    const auto viewFactors = [&](const ProductSizes& first, TileProduct<T>& tile) {
      tile.left = matricesFrom<T>(factors.left, first.batch, first.rows, first.depth);
      tile.right = matricesFrom<T>(factors.right, first.batch, first.depth, first.columns);
    };
    multiplyByTiles<T>({op.batch, op.m, op.n, op.k}, viewFactors, order, product.storage<T>());
  });
  return product;
}

TermSource termSource(const Gemm& op, const Factors& factors) {
  return [k = op.k, factors](const Indices& coordinates, Sum& sum) {
    const Layout& a = factors.left.layout();
    const Layout& b = factors.right.layout();
    const int rows = a.rank() - 2;
    const Index batch = rows == 0 ? 0 : coordinates[0];
    const Index row = a.offset + batch * a.strides[0] + coordinates[rows] * a.strides[rows];
    const Index column = b.offset + batch * b.strides[0] + coordinates[rows + 1] * b.strides[rows + 1];
    sum.terms.resize(k);
    readLine(factors.left, row, a.strides[rows + 1], sum.terms, &Term::left);
    readLine(factors.right, column, b.strides[rows], sum.terms, &Term::right);
  };
}

}  // namespace gpuconform
