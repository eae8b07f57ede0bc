#include "row_kernels.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/thrust/functions.h"

namespace gpuconform::detection {
namespace {

void store(const Rows& output, Index row, const Row& values) {
  for (Index i = 0; i < std::ssize(values); ++i) output.array().set(output.startOf(row) + i * output.step(), values[i]);
}

// exp(x - largest). With exp2, the maximum is scaled first, and one fused step does the rest.
double powerOf(double x, double largest, bool usesExp2, Precision type) {
  const auto step = [&](long double value) { return roundTo(type, value); };
  if (!usesExp2) return step(std::exp(step(x - largest)));
  const long double factor = step(std::numbers::log2e);
  return step(std::exp2(step(x * factor - step(largest * factor))));
}

double largestOf(std::span<const double> values, double start) {
  for (const double value : values) start = std::fmax(start, value);
  return start;
}

std::pair<double, double> byWelford(const Line& line) {
  double mean = 0;
  double squares = 0;
  for (Index i = 0; i < line.length(); ++i) {
    const double distance = line.step(line.x[i] - mean);
    mean = line.step(mean + line.step(distance / static_cast<double>(i + 1)));
    squares = line.step(squares + line.step(distance * line.step(line.x[i] - mean)));
  }
  return {mean, line.step(squares / static_cast<double>(line.length()))};
}

std::pair<double, double> meanAndVarianceOf(const Line& line, const NormStyle& style, bool centres) {
  if (centres && style.variance == NormStyle::Variance::kWelford) return byWelford(line);
  const auto n = static_cast<double>(line.length());
  const double mean = centres ? line.step(style.add(line.x, line.wide()) / n) : 0;
  const double centre = style.variance == NormStyle::Variance::kOnePass ? 0 : mean;
  Row squares = line.x;
  for (double& each : squares) {
    each = line.step(std::pow(line.step(each - centre), 2));
    if (style.squaresInHalf && std::isinf(roundTo(Precision::kHalf, each))) each = HUGE_VAL;
  }
  return {mean, line.step(line.step(style.add(squares, line.wide()) / n) - line.step(std::pow(mean - centre, 2)))};
}

Row scoresOf(const Attention& op, const AttentionInputs& inputs, const Query& query, const AttentionStyle& style) {
  const Precision wide = wideTypeOf(op.precision);
  const Row q = inputs.q[query.row];
  Row added = inputs.mask ? (*inputs.mask)[query.row] : Row(op.kvLen);
  const KeyRange seen = op.keysSeenBy(query.position);
  Row scores;
  for (Index key = query.keys.first; key < query.keys.end; ++key) {
    added[key] = std::max(added[key], style.lowestOfMask);
    if (key < seen.first || key >= seen.end) added[key] += style.addedToHiddenKeys;
    Row terms = inputs.k[query.rowOfKey(op, key)];
    for (Index i = 0; i < op.d; ++i) terms[i] = roundTo(wide, terms[i] * q[i]);
    const double product = style.isBackward ? inPairs(terms, wide) : forwards(terms, wide);
    const double score = roundTo(wide, roundTo(wide, product * roundTo(wide, op.scoreScale())) + added[key]);
    scores.push_back(style.roundsScores ? roundTo(op.precision, score) : score);
  }
  if (op.mask == Mask::kNone) scores.resize(scores.size() + (style.padsTo - op.kvLen % style.padsTo) % style.padsTo);
  return scores;
}

void roundToHalf(Row& values) {
  for (double& value : values) value = roundTo(Precision::kHalf, value);
}

Row attendTo(const Attention& op, const AttentionInputs& inputs, const Query& query, const AttentionStyle& style) {
  const Precision wide = wideTypeOf(op.precision);
  const Precision accumulator = style.accumulator(op.precision);
  const Row scores = scoresOf(op, inputs, query, style);
  const Index blocks = partsOf(std::ssize(scores), style.block);
  double largest = style.guardsMasked ? -formatOf(wide).largest / 2 : -HUGE_VAL;
  double total = 0;
  Row sums(op.d);
  for (Index turn = 0; turn < blocks; ++turn) {
    const Index first = (style.isBackward ? blocks - 1 - turn : turn) * style.block;
    Row weights(scores.begin() + first, scores.begin() + std::min(first + style.block, std::ssize(scores)));
    const double before = std::exchange(largest, largestOf(weights, largest));
    const double rescaling = powerOf(before, largest, false, wide);
    for (double& each : weights) each = powerOf(each, largest + style.aboveMaximum, style.usesExp2, wide);
    const double soFar = roundTo(wide, total * rescaling);
    total = roundTo(wide, soFar + forwards(weights, wide));
    if (total == 0) continue;
    for (double& sum : sums) sum = roundTo(wide, sum * (style.normalisesFirst ? soFar / total : rescaling));
    for (Index i = 0; i < std::ssize(weights) && query.keys.first + first + i < query.keys.end; ++i) {
      const double weight =
          roundTo(op.precision, style.normalisesFirst ? roundTo(wide, weights[i] / total) : weights[i]);
      Row v = inputs.v[query.rowOfKey(op, query.keys.first + first + i)];
      if (style.valuesInHalf) roundToHalf(v);
      for (Index column = 0; column < op.d; ++column) sums[column] = roundTo(wide, sums[column] + weight * v[column]);
    }
    for (double& sum : sums) sum = roundTo(accumulator, sum);
  }
  if (style.dividesInHalf) roundToHalf(sums);
  for (double& sum : sums) sum = style.finish(op, style.normalisesFirst ? sum : roundTo(wide, sum / total));
  return sums;
}

}  // namespace

double forwards(std::span<const double> terms, Precision type) {
  double sum = 0;
  for (const double term : terms) sum = roundTo(type, sum + term);
  return sum;
}

double backwards(std::span<const double> terms, Precision type) {
  return forwards(Row(terms.rbegin(), terms.rend()), type);
}

double inPairs(std::span<const double> terms, Precision type) {
  const std::size_t half = terms.size() / 2;
  return half == 0 ? forwards(terms, type)
                   : roundTo(type, inPairs(terms.first(half), type) + inPairs(terms.subspan(half), type));
}

Adder inLanesOf(int lanes) {
  return [=](std::span<const double> terms, Precision type) {
    Row partials(lanes);
    for (std::size_t i = 0; i < terms.size(); ++i) partials[i % lanes] = roundTo(type, partials[i % lanes] + terms[i]);
    return inPairs(partials, type);
  };
}

Precision narrowerThan(Precision inputs) {
  if (!isWide(inputs)) return inputs;
  return inputs == Precision::kDouble ? Precision::kFloat : Precision::kBfloat16;
}

RowKernel onLines(const LineKernel& kernel) {
  return [=](const Case& anyCase, const std::vector<Array>& operands) {
    const auto axis = static_cast<int>(partOf<AxisOp>(anyCase) != nullptr ? partOf<AxisOp>(anyCase)->axis : 1);
    const Rows x(operands[0], axis);
    const Rows y(operands.back(), std::holds_alternative<Reduce>(anyCase) ? Rows::kNoAxis : axis);
    for (Index row = 0; row < x.count() && y.length() > 0; ++row) {
      Line line{anyCase, operands, x[row]};
      store(y, row, kernel(line));
    }
  };
}

LineKernel reducing(const Adder& add, Precision (*accumulator)(Precision)) {
  return [=](Line& line) -> Row {
    const auto& op = line.op<Reduce>();
    if (!op.addsUp()) return {static_cast<double>(define(op, line.x)[0])};
    const double sum = add(line.x, accumulator(op.precision));
    return {op.fn == Reduction::kSum ? sum : line.step(sum * line.step(1 / static_cast<double>(line.length())))};
  };
}

LineKernel scanningInBlocks(Index block, Precision (*accumulator)(Precision),
                            const std::function<double(double, double)>& carry) {
  return [=](Line& line) {
    const Precision type = accumulator(line.op<Op>().precision);
    Row sums;
    double carried = 0;
    double inBlock = 0;
    for (Index i = 0; i < line.length(); ++i) {
      if (i % block == 0) carried = roundTo(type, carry(carried, std::exchange(inBlock, 0)));
      inBlock = roundTo(type, inBlock + line.x[i]);
      sums.push_back(roundTo(type, carried + inBlock));
    }
    return sums;
  };
}

LineKernel softmaxIn(const SoftmaxStyle& style) {
  return [=](Line& line) {
    const Index length = line.length();
    line.x.resize(partsOf(length, style.padsTo) * style.padsTo);
    const Index block = style.block == 0 ? line.length() : style.block;
    const Precision accumulator = style.accumulator(line.op<Op>().precision);
    double largest = style.guardsMasked ? -formatOf(line.wide()).largest / 2 : -HUGE_VAL;
    double sum = 0;
    Row largestSoFar;
    for (Index first = 0; first < line.length(); first += block) {
      Row powers(line.x.begin() + first, line.x.begin() + std::min(first + block, line.length()));
      const double before = std::exchange(largest, style.subtractsMaximum ? largestOf(powers, largest) : 0);
      if (style.rescalesSum && first > 0) sum = line.step(sum * powerOf(before, largest, false, line.wide()));
      for (double& each : powers) each = powerOf(each, largest, style.usesExp2, line.wide());
      sum = roundTo(accumulator, sum + style.add(powers, accumulator));
      largestSoFar.insert(largestSoFar.end(), powers.size(), largest);
    }
    Row y(length);
    for (Index i = 0; i < length; ++i) {
      const double subtracted = style.rescalesOutputs ? largest : largestSoFar[i];
      y[i] = line.step(line.op<Softmax>().log
                           ? line.step(line.x[i] - subtracted) - line.step(std::log(sum))
                           : powerOf(line.x[i], subtracted, style.usesExp2, line.wide()) * line.step(1 / sum));
    }
    return y;
  };
}

LineKernel normIn(const NormStyle& style) {
  return [=](Line& line) {
    const bool centres = std::holds_alternative<LayerNorm>(line.anyCase);
    const auto [mean, variance] = meanAndVarianceOf(line, style, centres);
    const double inverse = line.step(
        1 / line.step(style.deviation(variance, line.step(line.op<NormOp>().eps), static_cast<double>(line.length()))));
    const Row weight = Rows(line.operands[1], 0)[0];
    const Row bias = centres ? Rows(line.operands[2], 0)[0] : Row(line.length());
    Row y = line.x;
    for (Index i = 0; i < line.length(); ++i) {
      const double factor = line.step(inverse * weight[i]);
      const double z =
          roundTo(style.roundsBeforeWeight ? line.op<Op>().precision : line.wide(), line.step(y[i] - mean) * inverse);
      y[i] = line.step(style.foldsMean ? line.step(y[i] * factor) + line.step(bias[i] - mean * factor)
                                       : line.step(z * weight[i]) + bias[i]);
    }
    return y;
  };
}

RowKernel attentionIn(const AttentionStyle& style) {
  return [=](const Case& anyCase, const std::vector<Array>& operands) {
    const AttentionInputs inputs(std::get<Attention>(anyCase), operands);
    const Rows o(operands.back(), 3);
    for (Index row = 0; row < o.count(); ++row) {
      Attention op = std::get<Attention>(anyCase);
      Query query(op, row);
      style.misread(op, query);
      query.keys.end = std::clamp<Index>(query.keys.end, 0, op.kvLen);
      query.keys.first = std::clamp<Index>(query.keys.first, 0, query.keys.end);
      store(o, row, attendTo(op, inputs, query, style));
    }
  };
}

RowKernel onElements(const std::function<double(UnaryFunction, double, Precision)>& function) {
  return [=](const Case& anyCase, const std::vector<Array>& operands) {
    const auto& op = std::get<Unary>(anyCase);
    const Precision wide = wideTypeOf(op.precision);
    for (Index i = op.offset; i < op.offset + op.elements(); ++i)
      operands[1].set(i, roundTo(wide, function(op.fn, operands[0][i], wide)));
  };
}

double byLibrary(UnaryFunction fn, double x, Precision wide) {
  return withType(wide, [&]<class T>(T) -> double { return thrust_kernels::applyUnary(fn, static_cast<T>(x)); });
}

}  // namespace gpuconform::detection
