#include <algorithm>
#include <cmath>

#include "reference/tiles.h"
#include "reference/wider.h"

namespace gpuconform {
namespace {

template <class Real>
using Table = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;

// With a column for each row.
Table<double> tableOf(const Rows& rows, Index first, Index count) {
  Table<double> table(rows.length(), count);
  for (Index i = 0; i < count; ++i)
    rows.array().read(rows.startOf(first + i), {&table(0, i), static_cast<std::size_t>(rows.length())});
  return table;
}

Table<double> finitePartOf(const Table<double>& table) { return table.array().isFinite().select(table, 0.0); }

// One function for all products, since Eigen takes long to compile each. Tiles get the widest vector unit.
template <class Real>
Table<Real> times(const Table<Real>& left, const Table<Real>& right) {
  if constexpr (std::is_same_v<Real, double>) {
    Table<double> product(left.rows(), right.cols());
    const auto viewFactors = [&](const ProductSizes& first, TileProduct<double>& tile) {
      tile.left = {&left(first.rows, first.depth), 0, 1, left.rows()};
      tile.right = {&right(first.depth, first.columns), 0, 1, right.rows()};
    };
    multiplyByTiles<double>({1, left.rows(), right.cols(), left.cols()}, viewFactors, {}, product.data());
    return product;
  } else {
    return left * right;
  }
}

Row rowOfColumn(const Table<double>& table, Index column, double factor) {
  Row values(table.rows());
  Eigen::Map<Column<double>>(values.data(), table.rows()) = factor * table.col(column).array();
  return values;
}

template <class Real>
std::vector<Attended> attend(const Attention& op, const AttentionInputs& inputs, const Query& first, Index count,
                             const WeightError& error, const std::optional<WeightError>& alike) {
  const KeyRange seen = {first.keys.first, op.keysSeenBy(first.position + count - 1).end};
  const Table<double> q = tableOf(inputs.q, first.row, count);
  const Table<double> k =
      finitePartOf(tableOf(inputs.k, first.rowOfKey(op, seen.first), seen.end - seen.first)).transpose();
  const Table<double> v = finitePartOf(tableOf(inputs.v, first.rowOfKey(op, seen.first), seen.end - seen.first));
  const double scale = roundTo(wideTypeOf(op.precision), op.scoreScale());

  // These have a row for each key, and a column for each query.
  const Table<Real> scores = times<Real>(k.cast<Real>(), q.cast<Real>()) * static_cast<Real>(scale);
  const Table<double> norms = times<double>(k.cwiseAbs2(), q.cwiseAbs2()).cwiseSqrt() * std::abs(scale);
  Table<Real> p = Table<Real>::Zero(k.rows(), count);
  Table<double> w = Table<double>::Zero(k.rows(), count);
  Table<double> ofAlike = Table<double>::Zero(k.rows(), alike ? count : 0);
  std::vector<Attended> all(count);
  for (Index i = 0; i < count; ++i) {
    const KeyRange keys = op.keysSeenBy(first.position + i);
    const auto own = [&](auto& table) {
      return table.col(i).segment(keys.first - seen.first, keys.end - keys.first).array();
    };
    all[i].largestScore = -HUGE_VAL;
    if (keys.first == keys.end) continue;
    Column<Real> s = own(scores);
    Column<double> sizes = s.abs().template cast<double>() + 2 * own(norms);
    if (inputs.mask) {
      const Column<double> added = columnOf<double>((*inputs.mask)[first.row + i]).segment(keys.first, s.size());
      s += added.cast<Real>();
      sizes += added.abs();
    }
    const Real largest = s.hasNaN() ? NAN : s.maxCoeff();
    const Column<Real> powers = exponentialsOf<Real>(s - largest);
    own(p) = powers / powers.sum();
    const Column<double> weights = own(p).template cast<double>();
    all[i].largestScore = static_cast<double>(largest);
    all[i].largestWeight = weights.maxCoeff();
    const auto errorsBy = [&](const WeightError& by) -> Column<double> {
      const Column<double> relative = by.relative + by.ofScore * sizes + by.ofLargest * std::abs(all[i].largestScore);
      return (weights > by.absolute).select(weights * relative + by.absolute, weights);
    };
    own(w) = errorsBy(error);
    if (alike) own(ofAlike) = errorsBy(*alike);
  }

  const Table<Real> o = times<Real>(v.cast<Real>(), p);
  const double unit = std::max(v.size() == 0 ? 0 : v.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  const Table<double> squares = (v / unit).cwiseAbs2();
  const Table<double> normOfTerms = times<double>(squares, p.template cast<double>().cwiseAbs2()).cwiseSqrt();
  const Table<double> normOfErrors = times<double>(squares, w.cwiseAbs2()).cwiseSqrt();
  const Table<double> sumOfErrors = alike ? times<double>(v.cwiseAbs(), ofAlike) : Table<double>(0, count);
  for (Index i = 0; i < count; ++i) {
    all[i].o = wideRowOf<Real>(o.col(i));
    all[i].normOfTerms = rowOfColumn(normOfTerms, i, unit);
    all[i].normOfErrors = rowOfColumn(normOfErrors, i, unit);
    all[i].sumOfErrors = rowOfColumn(sumOfErrors, i, 1);
    all[i].normOfWeightErrors = w.col(i).norm();
    all[i].sumOfWeightErrors = w.col(i).sum();
  }
  return all;
}

}  // namespace

AttentionInputs::AttentionInputs(const Attention& op, const std::vector<Array>& operands)
    : q(operands[0], 3), k(operands[1], 3), v(operands[2], 3) {
  if (op.additiveMask) mask.emplace(operands[3], 3);
}

Query::Query(const Attention& op, Index itsRow)
    : row(itsRow),
      batch(row / op.qLen / op.heads),
      head(row / op.qLen % op.heads),
      position(row % op.qLen),
      keyHead(op.keyHeadOf(head)),
      keys(op.keysSeenBy(position)) {}

std::vector<Attended> evaluate(const Attention& op, const AttentionInputs& inputs, const Query& first, Index count,
                               const WeightError& error, const std::optional<WeightError>& alike) {
  return withWiderType(op.precision,
                       [&]<class Real>(Real) { return attend<Real>(op, inputs, first, count, error, alike); });
}

WideRow defineScores(const Attention& op, const AttentionInputs& inputs, const Query& query) {
  const Row q = inputs.q[query.row];
  const Row added = inputs.mask ? (*inputs.mask)[query.row] : Row(op.kvLen);
  const double scale = roundTo(wideTypeOf(op.precision), op.scoreScale());
  WideRow scores;
  for (Index key = query.keys.first; key < query.keys.end; ++key) {
    const Row k = inputs.k[query.rowOfKey(op, key)];
    long double product = 0;
    for (Index i = 0; i < op.d; ++i) product += static_cast<long double>(q[i]) * k[i];
    scores.push_back(added[key] == -HUGE_VAL ? -HUGE_VALL : scale * product + added[key]);
  }
  return scores;
}

WideRow defineOutput(const Attention& op, const AttentionInputs& inputs, const Query& query, const WideRow& scores) {
  const WideRow weights = defineWeights(scores);
  WideRow o(op.d);
  for (Index key = query.keys.first; key < query.keys.end; ++key) {
    if (scores[key - query.keys.first] == -HUGE_VALL) continue;
    const Row v = inputs.v[query.rowOfKey(op, key)];
    for (Index i = 0; i < op.d; ++i) o[i] += weights[key - query.keys.first] * v[i];
  }
  return o;
}

}  // namespace gpuconform
