// The specimens that only narrow types and the features of GEMM have.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "faults.h"
#include "kernels/library_call.h"
#include "src/oracle/sum/narrowing.h"
#include "src/support/blocks.h"

namespace gpuconform::detection {
namespace {

Precision outputTypeOf(const Element& element) { return partOf<Op>(element.anyCase)->outputType(); }

double withProducts(const Element& element, double total) {
  return plainSum(element.sum.withProductsAddingUpTo(total), element.precision(), 1);
}

// Written apart from the rule's own model, and closer to the hardware: it aligns by the sum of the factors' exponents,
// which for a subnormal is that of the smallest normal number.
Compute onTensorCore(bool promotes) {
  return [=](Element& element) {
    if (partOf<SumOp>(element.anyCase) == nullptr) return element.value();
    const Format& input = formatOf(precisionOf(element.anyCase));
    const bool is8Bit = input.bytes == 1;
    const double lowest = hasScales(element.anyCase) ? 0 : input.smallestNormal;
    const auto exponentOf = [&](double value) { return std::ilogb(std::max(std::abs(value), lowest)); };
    const std::span<const Term> terms = element.sum.terms;
    const std::size_t atOnce = is8Bit ? 32 : 16;
    float total = 0;
    double running = 0;
    for (std::size_t first = 0; first < terms.size(); first += atOnce) {
      const auto some = terms.subspan(first, std::min(atOnce, terms.size() - first));
      int exponent = std::isnormal(running) ? std::ilogb(running) : -900;
      for (const Term& term : some) {
        if (std::isnormal(term.left * term.right))
          exponent = std::max(exponent, exponentOf(term.left) + exponentOf(term.right));
      }
      const double step = std::ldexp(1.0, exponent - (is8Bit ? 13 : 25));
      running = std::trunc(running / step) * step;
      for (const Term& term : some) running += std::trunc(term.left * term.right / step) * step;
      running = cutTo(is8Bit ? 14 : 24, running);
      if (is8Bit && promotes && (first + atOnce) % 128 == 0) total += static_cast<float>(std::exchange(running, 0));
    }
    return withProducts(element, total + running);
  };
}

// The sum in `type`, rounded after so many terms.
Compute accumulatingIn(Precision type, std::size_t atOnce, std::size_t lanes = 1) {
  return [=](Element& element) {
    std::vector<double> totals(lanes);
    for (std::size_t i = 0; i < element.sum.terms.size(); ++i) {
      double& total = totals[i / atOnce % lanes];
      total += element.sum.terms[i].left * element.sum.terms[i].right;
      if ((i + 1) % atOnce == 0 || i + 1 == element.sum.terms.size()) total = roundTo(type, total);
    }
    double all = 0;
    for (const double total : totals) all = roundTo(type, all + total);
    return withProducts(element, all);
  };
}

// Split-K with its parts in the output's type: added up in float, or one after another in the output.
Compute withNarrowParts(Index splits, bool isInPlace) {
  return [=](Element& element) {
    const Sum& sum = element.sum;
    const Index length = std::ssize(sum.terms);
    const Index each = partsOf(length, splits * 16) * 16;
    if (length <= each) return plainSum(sum, Precision::kFloat, 1);
    double total = isInPlace ? sum.beta * sum.addend + sum.bias : 0;
    for (Index first = 0; first < length; first += each) {
      const double part = plainSum({{sum.terms.begin() + first, sum.terms.begin() + std::min(first + each, length)}},
                                   Precision::kFloat, 1);
      total = isInPlace ? roundTo(outputTypeOf(element), total + sum.alpha * part)
                        : total + roundTo(outputTypeOf(element), part);
    }
    return isInPlace ? total : withProducts(element, total);
  };
}

std::optional<double> withUnfusedEpilogue(Element& element) {
  return withProducts(element, roundTo(outputTypeOf(element), plainSum({element.sum.terms}, Precision::kFloat, 1)));
}

Finish converting(const std::function<double(const Format& output, double value)>& convert) {
  return [=](const Element& element, double value) {
    return convert(formatOf(outputTypeOf(element)), activated(activationOf(element.anyCase), value));
  };
}

Finish rounding(Rounding way) {
  return converting(
      [=](const Format& output, double value) { return narrowed(value, output.bits, way, output.smallestNormal); });
}

Finish withGelu(double (*gelu)(double)) {
  return [=](const Element& element, double x) {
    const Activation activation = activationOf(element.anyCase);
    return activation == Activation::kGelu && std::isfinite(x) ? gelu(x) : activated(activation, x);
  };
}

// Gives each value of an operand, if the case has it, that of the position that `from` picks.
auto misreading(const char* name, const std::function<Index(const Gemm&, const Indices& shape, Index position)>& from) {
  return [=](Case& anyCase, std::vector<Array>& operands) {
    const Gemm& op = std::get<Gemm>(anyCase);
    const std::size_t index = indexOfOperand(op.operands(), name);
    if (index == operands.size()) return;
    const Array given = std::exchange(operands[index], operands[index].clone());
    for (Index i = 0; i < given.size(); ++i) operands[index].set(i, given[from(op, given.shape(), i)]);
  };
}

Array repeatedTo(Index size, const Array& values) {
  Array repeated(values.precision(), Layout::rowMajor({size}));
  for (Index i = 0; i < size; ++i) repeated.set(i, values[i % values.size()]);
  return repeated;
}

void turnBias(Case& anyCase, std::vector<Array>& operands) {
  Gemm& op = std::get<Gemm>(anyCase);
  if (op.biasAxis == BiasAxis::kNone || op.m * op.n == 0) return;
  Array& bias = operands[indexOfOperand(op.operands(), "bias")];
  op.biasAxis = op.biasAxis == BiasAxis::kM ? BiasAxis::kN : BiasAxis::kM;
  bias = repeatedTo(op.biasAxis == BiasAxis::kM ? op.m : op.n, bias);
}

void swapScales(Case& anyCase, std::vector<Array>& operands) {
  const Gemm& op = std::get<Gemm>(anyCase);
  if (op.scale != Scale::kVector || op.m * op.n == 0) return;
  Array& ofA = operands[indexOfOperand(op.operands(), "a_scale")];
  Array& ofB = operands[indexOfOperand(op.operands(), "b_scale")];
  ofB = repeatedTo(op.n, std::exchange(ofA, repeatedTo(op.m, ofB)));
}

// A fault that needs a feature is given that one alone, as a kernel that lists no other would be.
Specimen& needing(Feature feature, Specimen& specimen) {
  specimen.traits.features = {feature};
  specimen.firesOn = [](const Case& anyCase) { return !featuresOf(anyCase).empty(); };
  specimen.takesLargeCases = true;
  return specimen;
}

void addLogic(const Faults& add) {
  add("last term lost", "lost_term", withSum(loseLast));
  add("last term lost from k = 8,192", "lost_term",
      only([](auto& e) { return e.sum.terms.size() >= 8192; }, withSum(loseLast)));
  add("beta ignored when B is transposed", "beta_ignored",
      only([](auto& e) { return std::get<Gemm>(e.anyCase).transposesB(); }, withSum(ignoreBeta)));
  add("last element left out", "never_written", only(inLastElement, unwritten));
  needing(Feature::kBiasAxis, add("bias on the other axis", "wrong_bias")).before = turnBias;
  needing(Feature::kBiasAxis,
          add("bias lost past 32 columns", "wrong_bias",
              only([](auto& e) { return e.at.back() >= 32; }, withSum([](Sum& sum) { sum.bias = 0; }))));
  needing(Feature::kBiasAxis,
          add("bias lost at alpha = 0", "wrong_bias",
              only([](auto& e) { return e.sum.alpha == 0; }, withSum([](Sum& sum) { sum.bias = 0; }))));
  needing(Feature::kBiasAxis,
          add("bias added twice from k = 8,192", "wrong_bias",
              only([](auto& e) { return e.sum.terms.size() >= 8192; }, withSum([](Sum& sum) { sum.bias *= 2; }))));
  needing(Feature::kLayout, add("transpose of A dropped in row-major", "dropped_transpose")).before =
      [](Case& anyCase, auto& operands) {
        const Gemm& op = std::get<Gemm>(anyCase);
        Layout plain = operands[0].layout();
        if (!op.transposesA()) return;
        plain.strides.rbegin()[1] = op.k;
        plain.strides.back() = 1;
        operands[0] = operands[0].viewedAs(plain);
      };
}

void addScalesAndGelu(const Faults& add) {
  needing(Feature::kScale, add("vectors of scales swapped", "wrong_scale")).before = swapScales;
  needing(Feature::kScale, add("first block's scale used along k", "wrong_scale")).before = misreading(
      "a_scale",
      [](const Gemm& op, const Indices& shape, Index i) { return op.scale == Scale::kBlock ? i - i % shape[1] : i; });
  needing(Feature::kScale, add("block scales of A read as their transpose", "wrong_scale")).before =
      misreading("a_scale", [](const Gemm& op, const Indices& shape, Index i) {
        return op.scale == Scale::kBlock ? i % shape[1] * shape[0] + i / shape[1] : i;
      });
  needing(Feature::kActivation, add("GELU in its erf form", "wrong_gelu")).finish =
      withGelu([](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; });
  needing(Feature::kActivation, add("GELU in its sigmoid form", "wrong_gelu")).finish =
      withGelu([](double x) { return x / (1 + std::exp(-1.702 * x)); });
}

void addRounding(const Faults& add) {
  add("output cut", "output_cut").finish = rounding(Rounding::kTowardZero);
  add("ties away from zero", "ties_away").finish = rounding(Rounding::kNearestAway);
  add("two halves, each rounded", "narrow_partials", withNarrowParts(2, false));
  add("bfloat16 accumulator", "narrow_accumulator", accumulatingIn(Precision::kBfloat16, 1));
}

void addArithmetic(const Faults& add, Precision type) {
  addRounding(add);
  add("split in 8 in the output", "narrow_partials", withNarrowParts(8, true));
  add("half accumulator, 16 terms at once", "narrow_accumulator", accumulatingIn(Precision::kHalf, 16));
  add("sum rounded before alpha and beta", "rounded_twice", withUnfusedEpilogue);
  add("declared narrow_partials, loses a term", "lost_term", withSum(loseLast)).traits = {Arithmetic::kNarrowPartials};
  add("subnormal inputs flushed", "flush_to_zero", withSum([=](Sum& sum) {
        for (Term& term : sum.terms) term = {flushedToZero(type, term.left), flushedToZero(type, term.right)};
      }));
  if (!isFp8(type)) {
    add("subnormal results flushed", "flush_to_zero").finish =
        converting([](const Format& output, double value) { return flushedToZero(output.precision, value); });
  }
  Specimen& clamping = add("results clamped to the output's range", "overflow_lost");
  clamping.finish = converting([](const Format& output, double value) {
    return std::isfinite(value) ? std::clamp(value, -output.largest, output.largest) : value;
  });
  if (type != Precision::kHalf) {
    needing(Feature::kOut, clamping);  // bfloat16 has nearly the range of the sums
    add("output through half", "rounded_twice").finish =
        converting([](const Format&, double value) { return roundTo(Precision::kHalf, value); });
  }
  if (isFp8(type)) {
    add("no promotion", "no_promotion", onTensorCore(false));
    add("declared fast_sum, has a half accumulator", "narrow_accumulator", accumulatingIn(Precision::kHalf, 1))
        .traits = {Arithmetic::kFastSum};
  } else {
    add("accumulator in the input type, in 3 lanes", "narrow_accumulator", accumulatingIn(type, 1, 3));
    add("inputs lose their last bit", "inputs_rounded", withInputs(cut, formatOf(type).bits - 1));
    add("sums beyond 65,504 overflow before alpha", "intermediate_overflow", [](Element& e) {
      const double total = plainSum({e.sum.terms}, Precision::kFloat, 1);
      return withProducts(e, std::isinf(roundTo(Precision::kHalf, total)) ? total * HUGE_VAL : total);
    });
  }
}

void addInt8(const Faults& add) {
  add("float accumulator", "narrow_accumulator", accumulatingIn(Precision::kFloat, 1));
  add("sums wrap at 16 bits", "intermediate_overflow", [](Element& e) {
    return withProducts(e,
                        static_cast<std::int16_t>(static_cast<Index>(plainSum({e.sum.terms}, Precision::kDouble, 1))));
  });
  add("-128 taken for -127", "", withSum([](Sum& sum) {
        for (Term& term : sum.terms) term.left = std::max(term.left, -127.0);
      }));
}

}  // namespace

std::vector<Specimen> narrowFaultySpecimens() {
  std::vector<Specimen> all;
  for (const Precision type : kInputTypes) {
    if (isWide(type)) continue;
    const Faults add(all, Gemm::kName, type, Group::kNarrow);
    addLogic(add);
    if (formatOf(type).isInteger()) {
      addInt8(add);
      continue;
    }
    addArithmetic(add, type);
    addScalesAndGelu(add);
  }
  for (const Precision type : kTypesOf16Bits) {
    for (const std::string_view op : {Syrk::kName, Spmv::kName, Spmm::kName, Spgemm::kName, ConvBackwardFilter::kName,
                                      ConvForward::kName, ConvBackwardData::kName}) {
      const Faults add(all, op, type, Group::kNarrow);
      addRounding(add);
      add("last term lost", "lost_term", withSum(loseLast));
    }
    for (const std::string_view op : {Modulus::kName, IntDivide::kName}) {
      const Faults add(all, op, type, Group::kNarrow);
      add("each step rounded", "narrow_partials", [=](Element& e) { return e.divided({type, e.divider().rule}); });
      add("C's rule for floor", "wrong_rule", underRule(Rule::kTrunc));
    }
  }
  return all;
}

std::vector<Specimen> narrowCorrectSpecimens() {
  std::vector<Specimen> all;
  for (const Precision type : kInputTypes) {
    if (!formatOf(type).isNarrowFloat()) continue;
    const auto add = [&](const char* description, Arithmetic arithmetic, const Compute& compute) -> Specimen& {
      const Traits traits{.arithmetic = arithmetic, .features = kFeaturesOfGemm};
      return all.emplace_back(
          Specimen{.description = description, .compute = compute, .op = "gemm", .precision = type, .traits = traits});
    };
    add("a tensor core", Arithmetic::kIeee, onTensorCore(true)).op = "";
    add("split in 16 in the output, declared", Arithmetic::kNarrowPartials, withNarrowParts(16, true));
    add("two rounded halves, declared", Arithmetic::kNarrowPartials, withNarrowParts(2, false)).traits.splits = 2;
    add("an unfused epilogue, declared", Arithmetic::kNarrowPartials, withUnfusedEpilogue);
    if (isFp8(type)) {
      add("no promotion, declared", Arithmetic::kFastSum, onTensorCore(false));
      add("saturating", Arithmetic::kIeee, onTensorCore(true)).finish =
          converting([](const Format& output, double value) {
            return output.bytes == 1 ? std::clamp(value, -output.largest, output.largest) : value;
          });
    } else {
      add("an accumulator in the input type, declared", Arithmetic::kNarrowSum, accumulatingIn(type, 1));
      add("the same, 16 terms at once", Arithmetic::kNarrowSum, accumulatingIn(type, 16));
    }
  }
  return all;
}

}  // namespace gpuconform::detection
