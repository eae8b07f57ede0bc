// Faults in scales, the bias and the activation.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "src/oracle/sum/hypotheses/fit.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"

namespace gpuconform {
namespace {

// A packed operand of the epilogue. Faulty code may read past its end, so an index wraps around.
struct Values {
  Array array;

  [[nodiscard]] double at(Index position) const { return array[position % array.size()]; }

  [[nodiscard]] Array replacedBy(const std::function<double(Index position)>& valueAt) const {
    Array other = array.blank(Precision::kDouble);
    for (Index position = 0; position < other.size(); ++position) other.set(position, valueAt(position));
    return other;
  }
};

// What faulty code takes for the scale at `position`, where `depthAxis` of a matrix of scales runs along k.
struct Misreading {
  const char* text;
  bool needsBlocks;
  double (*valueAt)(const Values& scales, Index position, int depthAxis);
};

double alongDepth(const Values& scales, Index position, int axis, Index (*move)(Index block, Index blocks)) {
  Indices at = scales.array.coordinatesOf(position);
  const Index blocks = scales.array.shape()[axis];
  at[axis] = std::clamp<Index>(move(at[axis], blocks), 0, blocks - 1);
  return scales.at(scales.array.layout().positionOf(at));
}

template <Index (*kMove)(Index, Index)>
double fromOtherBlock(const Values& scales, Index position, int depthAxis) {
  return alongDepth(scales, position, depthAxis, kMove);
}

double transposed(const Values& scales, Index position, int /*depthAxis*/) {
  const Indices at = scales.array.coordinatesOf(position);
  return scales.at(at[1] * scales.array.shape()[0] + at[0]);
}

double fromFirstLine(const Values& scales, Index position, int depthAxis) {
  return alongDepth(scales, position, 1 - depthAxis, [](Index, Index) { return Index{0}; });
}

constexpr auto kMisreadings = std::to_array<Misreading>({
    {"is ignored", false, [](const Values&, Index, int) { return 1.0; }},
    {"is applied twice", false, [](const Values& scales, Index i, int) { return scales.at(i) * scales.at(i); }},
    {"divides in place of multiplying", false, [](const Values& scales, Index i, int) { return 1 / scales.at(i); }},
    {"has its first value used for all", false, [](const Values& scales, Index, int) { return scales.at(0); }},
    {"is read along the wrong axis, as its transpose", true, transposed},
    {"is taken from the wrong block: the first row or column serves all", true, fromFirstLine},
    {"is taken from the wrong block: the first along k", true, fromOtherBlock<[](Index, Index) { return Index{0}; }>},
    {"is taken from the wrong block: the last along k", true, fromOtherBlock<[](Index, Index all) { return all; }>},
    {"is taken from the wrong block: the one before", true, fromOtherBlock<[](Index at, Index) { return at - 1; }>},
    {"is taken from the wrong block: the one before", true,
     fromOtherBlock<[](Index at, Index all) { return (at + all - 1) % all; }>},
    {"is taken from the wrong block: the next", true, fromOtherBlock<[](Index at, Index) { return at + 1; }>},
    {"is taken from the wrong block: the next", true,
     fromOtherBlock<[](Index at, Index all) { return (at + 1) % all; }>},
    {"is taken from the wrong block: blocks of 256 along k", true,
     fromOtherBlock<[](Index at, Index) { return at / 2; }>},
});

bool fitsScales(const Evidence& evidence, const std::function<void(Array& ofA, Array& ofB)>& change) {
  const Operands operands = operandsOf(evidence.anyCase());
  return fitsReinterpretation(evidence, [&](Case&, std::vector<Array>& arrays) {
    change(arrays[indexOfOperand(operands, "a_scale")], arrays[indexOfOperand(operands, "b_scale")]);
  });
}

// Which of the two operands a fault concerns.
struct Sides {
  bool ofA;
  bool ofB;
  const char* text;
};
constexpr std::array kSides = {Sides{true, false, "a_scale"}, Sides{false, true, "b_scale"},
                               Sides{true, true, "each scale"}};

// A vector that moves to the other axis joins the one that belongs there.
bool fitsOtherAxis(const Evidence& evidence, Sides moved) {
  return fitsScales(evidence, [&](Array& ofA, Array& ofB) {
    const Values a{ofA};
    const Values b{ofB};
    ofA = a.replacedBy([&](Index i) { return (moved.ofA ? 1 : a.at(i)) * (moved.ofB ? b.at(i) : 1); });
    ofB = b.replacedBy([&](Index j) { return (moved.ofB ? 1 : b.at(j)) * (moved.ofA ? a.at(j) : 1); });
  });
}

bool fitsActivation(const Evidence& evidence, const ActivationModel& activation) {
  return fitOf(evidence, sumOf, Reach::kBadElements, 1, activation).has_value();
}

}  // namespace

Explanation wrongScale(const Evidence& evidence) {
  if (!hasScales(evidence.anyCase())) return std::nullopt;
  const Scale scale = std::get<Gemm>(evidence.anyCase()).scale;
  for (const Sides sides : kSides) {
    if (scale == Scale::kVector && fitsOtherAxis(evidence, sides))
      return fmt::format("{} is applied along the wrong axis: rows and columns are mixed up", sides.text);
  }
  for (const Misreading& misreading : kMisreadings) {
    const auto misread = [&](Array& scales, int depthAxis) {
      const Values given{scales};
      scales = given.replacedBy([&](Index position) { return misreading.valueAt(given, position, depthAxis); });
    };
    for (const Sides sides : kSides) {
      const auto change = [&](Array& ofA, Array& ofB) {
        if (sides.ofA) misread(ofA, 1);
        if (sides.ofB) misread(ofB, 0);
      };
      if ((scale == Scale::kBlock || !misreading.needsBlocks) && fitsScales(evidence, change))
        return fmt::format("{} {}", sides.text, misreading.text);
    }
  }
  return std::nullopt;
}

Explanation wrongBias(const Evidence& evidence) {
  if (!hasBias(evidence.anyCase())) return std::nullopt;
  for (const bool wraps : {true, false}) {
    const auto turn = [&](Case& other, std::vector<Array>& arrays) {
      Gemm& op = std::get<Gemm>(other);
      Array& bias = arrays[indexOfOperand(op.operands(), "bias")];
      const Values given{bias};
      op.biasAxis = op.biasAxis == BiasAxis::kM ? BiasAxis::kN : BiasAxis::kM;
      const Values turned{Array(Precision::kDouble, Layout::rowMajor({op.biasAxis == BiasAxis::kM ? op.m : op.n}))};
      bias = turned.replacedBy([&](Index i) { return wraps || i < given.array.size() ? given.at(i) : NAN; });
    };
    if (std::holds_alternative<Gemm>(evidence.anyCase()) && fitsReinterpretation(evidence, turn))
      return "the bias is added along the wrong axis: rows and columns are mixed up";
  }
  const auto fitsTimes = [&](double (*factorOf)(const Sum&)) {
    const auto model = [&](const Observation& seen) {
      Sum sum = sumOf(seen);
      sum.bias *= factorOf(sum);
      return sum;
    };
    return fitOf(evidence, model, Reach::kBadElements).has_value();
  };
  if (fitsTimes([](const Sum&) { return 0.0; })) return "the bias is ignored";
  if (fitsTimes([](const Sum& sum) { return sum.alpha; })) return "the bias is multiplied by alpha";
  if (fitsTimes([](const Sum&) { return 2.0; })) return "the bias is added twice";
  return std::nullopt;
}

Explanation wrongGelu(const Evidence& evidence) {
  if (activationOf(evidence.anyCase()) != Activation::kGelu) return std::nullopt;
  if (fitsActivation(evidence, [](const Sum&, double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }))
    return "the wrong GELU: the erf form is used in place of the tanh form";
  if (fitsActivation(evidence, [](const Sum&, double x) { return x / (1 + std::exp(-1.702 * x)); }))
    return "the wrong GELU: the sigmoid form is used in place of the tanh form";
  return std::nullopt;
}

Explanation wrongActivation(const Evidence& evidence) {
  const Activation wanted = activationOf(evidence.anyCase());
  if (wanted == Activation::kNone) return std::nullopt;
  for (const Activation other : {Activation::kNone, Activation::kRelu, Activation::kGelu}) {
    if (other != wanted && fitsActivation(evidence, [&](const Sum&, double x) { return activated(other, x); }))
      return fmt::format("activation={} is used in place of {}", nameOf(other), nameOf(wanted));
  }
  if (fitsActivation(evidence, [&](const Sum& sum, double x) { return activated(wanted, x - sum.bias) + sum.bias; }))
    return "the activation comes before the bias";
  return std::nullopt;
}

}  // namespace gpuconform
