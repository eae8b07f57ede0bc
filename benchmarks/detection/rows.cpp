#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/library_call.h"
#include "row_kernels.h"

// The correct and the faulty specimens of the row ops.

namespace gpuconform::detection {
namespace {

using enum UnaryFunction;

const std::vector<Precision> kRowTypes = kWideTypes + kTypesOf16Bits;

// Adds specimens of one op, in one type or in all.
struct RowSpecimens {
  std::vector<Specimen>& all;
  std::string_view op;
  std::optional<Precision> type = {};

  Specimen& operator()(const char* description, const RowKernel& kernel) const {
    return (*this)(description, "", kernel);
  }
  Specimen& operator()(const char* description, const char* cause, const RowKernel& kernel) const {
    return all.emplace_back(Specimen{.description = description,
                                     .op = std::string(op),
                                     .precision = type,
                                     .traits = {.features = kAllFeatures},
                                     .group = type ? Group::kRow : Group::kCorrect,
                                     .cause = cause,
                                     .rows = kernel});
  }
};

Row byRunningMean(Line& line) {
  if (line.op<Reduce>().fn != Reduction::kMean || !std::isfinite(forwards(line.x, line.wide())))
    return reducing(backwards)(line);
  double mean = 0;
  for (Index i = 0; i < line.length(); ++i)
    mean = line.step(mean + line.step(line.step(line.x[i] - mean) / static_cast<double>(i + 1)));
  return {mean};
}

Row dividingEachTerm(Line& line) {
  if (line.op<Reduce>().fn != Reduction::kMean) return reducing(forwards)(line);
  for (double& term : line.x) term = line.step(term / static_cast<double>(line.length()));
  return {forwards(line.x, line.wide())};
}

// Where several are the largest, the others take the first.
Row takingLastMaximum(Line& line) {
  if (line.op<Reduce>().fn != Reduction::kArgmax) return reducing(inLanesOf(32))(line);
  std::ranges::reverse(line.x);
  return {static_cast<double>(line.length() - 1) - reducing(forwards)(line)[0]};
}

Row byDoublingSteps(Line& line) {
  for (Index distance = 1; distance < line.length(); distance *= 2) {
    for (Index i = line.length() - 1; i >= distance; --i) line.x[i] = line.step(line.x[i] + line.x[i - distance]);
  }
  return line.x;
}

double byOtherFormulas(UnaryFunction fn, double x, Precision wide) {
  const auto step = [&](long double value) { return roundTo(wide, value); };
  const double power = step(std::exp(-std::abs(x)));
  const double sigmoid = step((x < 0 ? power : 1) / step(1 + power));
  if (fn == kSigmoid) return sigmoid;
  if (fn == kSilu) return x * sigmoid;
  if (fn == kGelu) return x / 2 * step(std::erfc(-step(x / std::numbers::sqrt2)));
  if (fn == kRsqrt && x > 0 && std::isnormal(step(1 / x))) return std::sqrt(step(1 / x));
  return fn == kRelu ? std::fmax(x, 0) : byLibrary(fn, x, wide);
}

// As the hardware has them: exp2 and log2 good to 22 bits, and an argument that is reduced in float.
double byIntrinsics(UnaryFunction fn, double x, Precision wide) {
  const auto step = [&](double value) { return roundTo(wide, value); };
  const auto turns = [&] { return 2 * std::numbers::pi * std::remainder(step(x / (2 * std::numbers::pi)), 1); };
  if (fn == kExp) return std::exp2(step(x * std::numbers::log2e));
  if (fn == kSin || fn == kCos)
    return std::nearbyint(0x1p22 * (fn == kSin ? std::sin(turns()) : std::cos(turns()))) * 0x1p-22;
  return fn == kTanh ? roundedTo(12, std::tanh(x)) : byLibrary(fn, x, wide);
}

LineKernel changing(const std::function<void(Line&)>& change, const LineKernel& kernel) {
  return [=](Line& line) {
    change(line);
    return kernel(line);
  };
}

// Puts in what leaves the result as it is.
void lose(Line& line, const std::function<bool(Index)>& isLost) {
  const auto& op = line.op<Reduce>();
  const double nothing = op.addsUp() ? 0 : (op.fn == Reduction::kMin ? HUGE_VAL : -HUGE_VAL);
  for (Index i = 0; i < line.length(); ++i) line.x[i] = isLost(i) ? nothing : line.x[i];
}

void addReduceFaults(const RowSpecimens& add) {
  const auto after = [](const std::function<void(Line&)>& change) {
    return onLines(changing(change, reducing(forwards)));
  };
  add("narrow accumulator", "narrow_accumulator", onLines(reducing(inLanesOf(4), narrowerThan)));
  add("last element lost", "lost_term",
      after([](Line& line) { lose(line, [&](Index i) { return i > 0 && i + 1 == line.length(); }); }));
  add("remainder of blocks of 256 lost", "lost_term",
      after([](Line& line) { lose(line, [&](Index i) { return i >= 256 && i >= line.length() / 256 * 256; }); }));
  add("NaN dropped by max", "nan_dropped", after([](Line& line) {
        lose(line, [&](Index i) { return !line.op<Reduce>().addsUp() && std::isnan(line.x[i]); });
      }));
  add("a negative NaN dropped by max", "nan_dropped", after([](Line& line) {
        const bool isMax = line.op<Reduce>().fn == Reduction::kMax;
        lose(line, [&](Index i) { return isMax && std::isnan(line.x[i]) && std::signbit(line.x[i]); });
      }));
  add("maximum starts from 0", "wrong_start", after([](Line& line) {
        if (line.op<Reduce>().fn == Reduction::kMax) line.x.push_back(0);
      }));
  add("the maximum of a line that is split starts from 0", "wrong_start", after([](Line& line) {
        if (line.op<Reduce>().fn == Reduction::kMax && line.length() > 80'000) line.x.push_back(0);
      }));
  add("maximum starts from the lowest number", "wrong_start", after([](Line& line) {
        if (line.op<Reduce>().fn == Reduction::kMax) line.x.push_back(-formatOf(line.op<Op>().precision).largest);
      }));
}

void addScanFaults(const RowSpecimens& add) {
  add("narrow accumulator", "narrow_accumulator", onLines(scanningInBlocks(32, narrowerThan)));
  add("carry between blocks of 1,024 lost", "lost_carry",
      onLines(scanningInBlocks(1024, wideTypeOf, [](double, double) { return 0; })));
  add("carry holds only the last block of 96", "lost_carry",
      onLines(scanningInBlocks(96, wideTypeOf, [](double, double last) { return last; })));
  add("last element lost", "lost_term",
      onLines(changing([](Line& line) { line.x.back() *= line.length() > 1 ? 0 : 1; }, scanningInBlocks(32))));
}

void addSoftmaxFaults(const RowSpecimens& add) {
  const auto with = [](const SoftmaxStyle& style) { return onLines(softmaxIn(style)); };
  add("no maximum subtracted", "no_maximum", with({.subtractsMaximum = false}));
  add("padding to 32 counted", "padding_counted", with({.padsTo = 32}));
  add("-infinity gives NaN", "masked_to_nan", with({.block = 32, .guardsMasked = false}));
  add("sum not rescaled between blocks of 128", "wrong_rescaling", with({.block = 128, .rescalesSum = false}));
  add("outputs not rescaled between blocks of 48", "wrong_rescaling", with({.block = 48, .rescalesOutputs = false}));
  add("narrow accumulator", "narrow_accumulator", with({.accumulator = narrowerThan}));
}

void addNormFaults(const RowSpecimens& add) {
  const auto with = [](const NormStyle& style) { return onLines(normIn(style)); };
  if (add.op == LayerNorm::kName)
    add("one-pass variance", "one_pass_variance", with({.variance = NormStyle::Variance::kOnePass}));
  add("n - 1", "wrong_divisor", with({.deviation = [](double variance, double eps, double n) {
        return std::sqrt(variance * n / std::max(n - 1, 1.0) + eps);
      }}));
  add("eps a tenth", "wrong_eps",
      with({.deviation = [](double variance, double eps, double) { return std::sqrt(variance + eps / 10); }}));
  add("eps outside the root", "eps_outside_root",
      with({.deviation = [](double variance, double eps, double) { return std::sqrt(variance) + eps; }}));
  if (add.type == Precision::kHalf) add("squares overflow", "intermediate_overflow", with({.squaresInHalf = true}));
  if (!isWide(*add.type)) add("rounded before the weight", "narrow_partials", with({.roundsBeforeWeight = true}));
}

void addAttentionFaults(const RowSpecimens& add) {
  const auto misreading = [](const std::function<void(Attention&, Query&)>& misread) {
    return attentionIn({.misread = misread});
  };
  add("mask one too far", "mask_off_by_one", misreading([](Attention& op, Query& query) {
        if (op.mask != Mask::kNone) query.keys.end = query.position + op.diagonal() + 2;
      }));
  add("window one too wide", "window_off_by_one", misreading([](Attention&, Query& query) { --query.keys.first; }));
  add("a window of 64 or more one too wide in decoding", "window_off_by_one",
      misreading([](Attention& op, Query& query) {
        if (op.qLen == 1 && op.window >= 64) --query.keys.first;
      }));
  add("a hidden first block gives NaN", "masked_to_nan", attentionIn({.guardsMasked = false}));
  add("causal from the other corner", "wrong_corner", misreading([](Attention& op, Query& query) {
        if (op.mask == Mask::kCausal) op.mask = Mask::kCausalEnd;
        query = Query(op, query.row);
      }));
  add("key head h mod kv_heads", "wrong_key_head",
      misreading([](Attention& op, Query& query) { query.keyHead = query.head % op.keyHeads(); }));
  add("the ninth head of a group takes the next keys", misreading([](Attention& op, Query& query) {
        if (query.head % (op.heads / op.keyHeads()) == 8) query.keyHead = (query.keyHead + 1) % op.keyHeads();
      }));
  add("NaN becomes 0",
      attentionIn({.finish = [](const Attention&, double output) { return std::isnan(output) ? 0 : output; }}));
  add("last of over 1,024 keys lost", "lost_key", misreading([](Attention& op, Query& query) {
        if (op.kvLen > 1024) query.keys.end = std::min(query.keys.end, op.kvLen - 1);
      }));
  add("keys hidden by adding -10,000", "finite_mask",
      attentionIn(
          {.misread = [](Attention& op, Query& query) { query.keys = {0, op.kvLen}; }, .addedToHiddenKeys = -1e4}));
  add("an additive mask clamped at -10,000", "finite_mask", attentionIn({.lowestOfMask = -1e4}));
  add("padding to 16 keys counted", "padding_counted", attentionIn({.padsTo = 16}));
  add("narrow accumulator", "narrow_accumulator", attentionIn({.block = 16, .accumulator = narrowerThan}));
  add("scale 1 / d", "wrong_scale",
      misreading([](Attention& op, Query&) { op.scale = 1 / static_cast<double>(op.d); }));
  add("a given scale ignored", "wrong_scale", misreading([](Attention& op, Query&) { op.scale = kImpliedReal; }));
  if (isWide(*add.type)) return;
  add("scores rounded", "narrow_partials", attentionIn({.roundsScores = true}));
  add("the sums held in half before they are divided", attentionIn({.dividesInHalf = true}));
  if (*add.type == Precision::kBfloat16) add("the values passed through half", attentionIn({.valuesInHalf = true}));
  add("output cut", "output_cut", attentionIn({.finish = [](const Attention& op, double output) {
        const double step = ulpOf(op.outputType(), output);
        return std::isfinite(output) ? std::trunc(output / step) * step : output;
      }}));
  add("a float output rounded to 16 bits", "narrow_partials",
      attentionIn({.finish = [](const Attention& op, double output) { return roundTo(op.precision, output); }}));
}

void addUnaryFaults(const RowSpecimens& add) {
  const Precision type = *add.type;
  if (type != Precision::kDouble) add("fast math", "fast_math", onElements(byIntrinsics));
  add("subnormals flushed", "flush_to_zero", onElements([=](UnaryFunction fn, double x, Precision wide) {
        return flushedToZero(type, byLibrary(fn, flushedToZero(type, x), wide));
      }));
  add("log of 0 is NaN", "special_value", onElements([](UnaryFunction fn, double x, Precision wide) {
        return fn == kLog && x == 0 ? NAN : byLibrary(fn, x, wide);
      }));
  add("tanh overflows", "special_value", onElements([](UnaryFunction fn, double x, Precision wide) {
        return fn == kTanh && std::isinf(roundTo(wide, std::exp(2 * x))) ? NAN : byLibrary(fn, x, wide);
      }));
  add("the root of -0 is +0", "special_value", onElements([](UnaryFunction fn, double x, Precision wide) {
        return byLibrary(fn, fn == kSqrt ? x + 0.0 : x, wide);
      }));
  if (isWide(type)) {
    add("log1p kept away from its pole", onElements([](UnaryFunction fn, double x, Precision wide) {
          return byLibrary(fn, fn == kLog1p && x > -1 ? std::max(x, 1e-5 - 1) : x, wide);
        }));
  }
  add("the other GELU", "wrong_gelu", onElements([](UnaryFunction fn, double x, Precision wide) {
        return byLibrary(fn == kGelu ? kGeluTanh : fn, x, wide);
      }));
}

}  // namespace

std::vector<Specimen> rowCorrectSpecimens() {
  std::vector<Specimen> all;
  const RowSpecimens reduce{all, Reduce::kName};
  reduce("forwards", onLines(reducing(forwards)));
  reduce("forwards, a mean of divided terms", onLines(dividingEachTerm));
  reduce("pairwise", onLines(reducing(inPairs)));
  reduce("32 lanes, the last maximum", onLines(takingLastMaximum));
  reduce("backwards, a running mean", onLines(byRunningMean));
  reduce("a narrow accumulator, declared", onLines(reducing(inLanesOf(4), [](Precision type) { return type; })))
      .traits.arithmetic = Arithmetic::kNarrowSum;

  const RowSpecimens scan{all, Scan::kName};
  scan("forwards", onLines(scanningInBlocks(1)));
  scan("blocks of 32", onLines(scanningInBlocks(32)));
  scan("doubling steps", onLines(byDoublingSteps));

  const RowSpecimens softmax{all, Softmax::kName};
  softmax("three passes, pairwise", onLines(softmaxIn({.add = inPairs})));
  softmax("three passes, backwards", onLines(softmaxIn({.add = backwards})));
  softmax("online, at each element", onLines(softmaxIn({.block = 1})));
  softmax("online in blocks of 64, by exp2", onLines(softmaxIn({.add = inLanesOf(32), .block = 64, .usesExp2 = true})));

  for (const std::string_view op : {LayerNorm::kName, RmsNorm::kName}) {
    const RowSpecimens norm{all, op};
    norm("pairwise, the mean folded into the bias", onLines(normIn({.add = inPairs, .foldsMean = true})));
    norm("32 lanes", onLines(normIn({.add = inLanesOf(32)})));
    norm("backwards, or by Welford", onLines(normIn({.add = backwards, .variance = NormStyle::Variance::kWelford})));
    norm("rounded before the weight, declared", onLines(normIn({.roundsBeforeWeight = true}))).traits.arithmetic =
        Arithmetic::kNarrowPartials;
  }

  const RowSpecimens attention{all, Attention::kName};
  attention("online in blocks of 64, by exp2", attentionIn({.usesExp2 = true}));
  attention("online in blocks of 16, backwards", attentionIn({.block = 16, .isBackward = true}));
  attention("online, below the maximum", attentionIn({.aboveMaximum = 1}));
  attention("online, at each key", attentionIn({.block = 1}));
  attention("weights normalised, then rounded", attentionIn({.block = kEagerAttention.block, .normalisesFirst = true}));
  attention("weights normalised in blocks of 48", attentionIn({.block = 48, .normalisesFirst = true}));
  attention("eager, declared", attentionIn(kEagerAttention)).traits.arithmetic = Arithmetic::kNarrowPartials;

  const RowSpecimens unary{all, Unary::kName};
  unary("the C library", onElements(byLibrary));
  unary("long double",
        onElements([](UnaryFunction fn, double x, Precision wide) { return roundTo(wide, define(fn, x)); }));
  unary("other formulas", onElements(byOtherFormulas));
  Specimen& fast = unary("fast math, declared", onElements(byIntrinsics));
  fast.precision = Precision::kFloat;
  fast.traits.arithmetic = Arithmetic::kFastMath;
  return all;
}

std::vector<Specimen> rowFaultySpecimens() {
  std::vector<Specimen> all;
  for (const Precision type : kRowTypes) {
    addReduceFaults({all, Reduce::kName, type});
    addScanFaults({all, Scan::kName, type});
    addSoftmaxFaults({all, Softmax::kName, type});
    addNormFaults({all, LayerNorm::kName, type});
    addNormFaults({all, RmsNorm::kName, type});
    addAttentionFaults({all, Attention::kName, type});
    addUnaryFaults({all, Unary::kName, type});
  }
  return all;
}

}  // namespace gpuconform::detection
