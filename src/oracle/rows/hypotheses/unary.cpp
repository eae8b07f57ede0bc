#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/diagnosis/hypotheses.h"
#include "src/oracle/rows/hypotheses/hypotheses.h"

namespace gpuconform::rows {
namespace {

// One observed element.
struct Evaluation {
  const RowReference& reference;
  Index position;
  UnaryFunction fn;
  double x;
  double actual;

  [[nodiscard]] Estimate estimateUnder(const Leniency& leniency) const {
    return reference.formula().estimate(position, 1, leniency, Effort::kNone)[0];
  }
  [[nodiscard]] double errorOf(const Estimate& estimate) const {
    return errorInUnits(formatOf(reference.precision()), estimate, actual);
  }

  [[nodiscard]] bool isNear(long double value) const {
    constexpr double kNearUnits = 8;
    Estimate estimate = estimateUnder(reference.strict()).around(value);
    estimate.unit = std::max(estimate.unit, ulpOf(reference.strict().wide->precision, static_cast<double>(value)));
    return errorOf(estimate) <= kNearUnits;
  }

  [[nodiscard]] bool isFlushed() const {
    const double taken = flushedToZero(precisionOf(reference.anyCase()), x);
    const bool isTiny = std::abs(define(fn, x)) < formatOf(reference.precision()).smallestNormal;
    return (isTiny && actual == 0 && x != 0) || (taken != x && isNear(define(fn, taken)));
  }

  [[nodiscard]] bool isSpecial() const {
    return x == 0 || !std::isfinite(x) || !std::isfinite(actual) || !std::isfinite(reference.expected()[position]);
  }
};

std::vector<Evaluation> badEvaluationsOf(const Evidence& evidence) {
  std::vector<Evaluation> bad;
  for (const Observation& seen : evidence.observations()) {
    const auto& reference = dynamic_cast<const RowReference&>(*seen.trial->reference);
    const Unary& op = *partOf<Unary>(reference.anyCase());
    if (seen.isBad)
      bad.push_back({reference, seen.position, op.fn, reference.operands()[0][op.offset + seen.position], seen.actual});
  }
  return bad;
}

// One element that is slightly off matches some other formula too often.
bool holdsForBad(const Evidence& evidence, std::size_t fewest, const std::function<bool(const Evaluation&)>& holds) {
  const std::vector<Evaluation> bad = badEvaluationsOf(evidence);
  return bad.size() >= fewest && std::ranges::all_of(bad, holds);
}

Explanation flushesSubnormals(const Evidence& evidence) {
  if (!holdsForBad(evidence, 1, &Evaluation::isFlushed)) return std::nullopt;
  return "subnormals are flushed to zero";
}

Explanation wrongSpecialValue(const Evidence& evidence) {
  if (!holdsForBad(evidence, 1, &Evaluation::isSpecial)) return std::nullopt;
  return "a special value is wrong: only zeros, infinities and NaN are, as the argument or the result";
}

Explanation otherGelu(const Evidence& evidence) {
  using enum UnaryFunction;
  const UnaryFunction fn = partOf<Unary>(evidence.anyCase())->fn;
  if (fn != kGelu && fn != kGeluTanh) return std::nullopt;
  const char* wanted = fn == kGelu ? "erf" : "tanh";
  if (holdsForBad(evidence, 1,
                  [&](const Evaluation& each) { return each.isNear(define(fn == kGelu ? kGeluTanh : kGelu, each.x)); }))
    return fmt::format("the wrong GELU: the {} form is used in place of the {} form", fn == kGelu ? "tanh" : "erf",
                       wanted);
  if (holdsForBad(evidence, 1,
                  [&](const Evaluation& each) { return each.isNear(each.x * define(kSigmoid, 1.702L * each.x)); }))
    return fmt::format("the wrong GELU: the sigmoid form is used in place of the {} form", wanted);
  return std::nullopt;
}

Explanation intrinsics(const Evidence& evidence) {
  const auto couldGive = [](const Evaluation& each) {
    Leniency fast = each.reference.strict();
    if (fast.wide->precision != Precision::kFloat) return false;
    fast.approximates = true;
    return each.errorOf(each.estimateUnder(fast)) <= 1 || each.isFlushed();
  };
  if (!holdsForBad(evidence, 4, couldGive)) return std::nullopt;
  return "fast math: the errors are those of approximate functions, as with --use_fast_math or a vector library";
}

Explanation throughFloat(const Evidence& evidence) {
  const auto isFloat = [](const Evaluation& each) {
    return sameValue(each.actual, roundTo(Precision::kFloat, each.actual));
  };
  const auto isOrdinary = [](const Evaluation& each) {
    return significantBits(std::isfinite(each.actual) ? each.actual : 0) > 16;
  };
  if (evidence.precision() != Precision::kDouble || !holdsForBad(evidence, 4, isFloat) ||
      std::ranges::none_of(badEvaluationsOf(evidence), isOrdinary))
    return std::nullopt;
  return "inputs rounded to 24 bits: double through float";
}

constexpr auto kOfUnary = std::to_array<Hypothesis>({
    {"race", 0, race},
    {"never_written", 0, neverWritten},
    {"flush_to_zero", 1, flushesSubnormals},
    {"wrong_gelu", 2, otherGelu},
    {"inputs_rounded", 2, throughFloat},
    {"special_value", 2, wrongSpecialValue},
    {"output_cut", 3, outputIsCut},
    {"fast_math", 4, intrinsics},
    {"narrow_partials", 5, narrowSteps},
    {"zeros", 6, zeros},
});

}  // namespace

std::span<const Hypothesis> hypothesesOf(const Unary& /*op*/) { return kOfUnary; }

}  // namespace gpuconform::rows
