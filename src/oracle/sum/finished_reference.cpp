#include "src/oracle/sum/finished_reference.h"

#include <fmt/format.h>

#include <atomic>
#include <cmath>

#include "src/oracle/sum/chunks.h"
#include "src/oracle/sum/unrounding.h"
#include "src/support/parallel.h"

namespace gpuconform {
namespace {

Array finished(const SumReference& sums) {
  const Activation activation = activationOf(sums.anyCase());
  Array result = sums.expected().blank(sums.output().precision);
  forEachBlock(result.size(), [&](Index begin, Index end) {
    if (sums.output().fill) result.poison(begin, end);
    forEachChunk(sums, begin, end, [&](Index first, Index count) {
      std::array<double, kChunk> buffer;
      const std::span values(buffer.data(), count);
      sums.expected().read(first, values);
      for (Index i = 0; activation != Activation::kNone && i < count; ++i) values[i] = activated(activation, values[i]);
      result.write(first, values);
    });
  });
  return result;
}

class FinishedRule final : public PassRule {
 public:
  FinishedRule(const FinishedReference& reference, const Standard& standard, const Array& actual)
      : reference_(reference),
        format_(formatOf(actual.precision())),
        actual_(actual),
        unrounding_(reference.anyCase(), standard),
        sums_(reference.sums().expected().clone()),
        impossible_(actual.size()),
        ruleOfSums_(reference.sums().ruleFor(standard, sums_)) {}

  Suspects screen(Judgement& judgement) override {
    forEachBlock(actual_.size(), [&](Index begin, Index end) {
      forEachChunk(reference_, begin, end, [&](Index first, Index count) { unround(first, count); });
    });
    Suspects suspects = ruleOfSums_->screen(judgement);
    if (!isWide(format_.precision)) judgement.bits.reset();  // the rounding hides them
    for (const Index position : impossible_.from(0, impossible_.size())) suspects.positions.insert(position);
    return suspects;
  }

  [[nodiscard]] Examination examine(Index position) const override {
    if (!impossible_[position]) return examineSumBehind(position);
    const double error = std::abs(actual_[position] - reference_.expected()[position]);
    return {Status::kFail,
            {.name = {},
             .error = error / reference_.errorScaleAt(position, 0),
             .reason = "the activation never gives such a value"}};
  }

  void conclude(double examinedAllowance, Judgement& judgement) const override {
    ruleOfSums_->conclude(examinedAllowance, judgement);
    if (judgement.status != Status::kPass) return;
    judgement.blindSpot = blindSpotOf(reference_, allowanceAfterLastSteps(*judgement.blindSpot));
    if (const char* remark = remark_.load(); remark != nullptr && judgement.reason.empty()) judgement.reason = remark;
  }

 private:
  // Eigen's sum is no guide where it has overflowed or met padding, so the one nearest to the exact sum gets a try too.
  [[nodiscard]] Examination examineSumBehind(Index position) const {
    Examination first = ruleOfSums_->examine(position);
    if (first.status != Status::kFail || sums_.isPoisoned(position)) return first;
    const double exact = roundTo(sums_.precision(), exactValue(reference_.sums().sumAt(position)));
    const std::optional<double> other = unrounding_.sumBehind(actual_[position], exact);
    if (!other || sameValue(*other, sums_[position])) return first;
    sums_.set(position, *other);
    return ruleOfSums_->examine(position);
  }

  void unround(Index first, Index count) {
    std::array<double, kChunk> stored;
    std::array<double, kChunk> right;
    actual_.read(first, std::span(stored).first(count));
    reference_.expected().read(first, std::span(right).first(count));
    for (Index i = 0; i < count; ++i) {
      if (stored[i] != right[i] || std::abs(stored[i]) >= format_.largest) unround(first + i);
    }
  }

  void unround(Index position) {
    if (format_.hasSparePoison() && actual_.isPoisoned(position)) return sums_.poison(position, position + 1);
    const double stored = actual_[position];
    const double expected = sums_[position];
    const std::optional<double> sum = unrounding_.sumBehind(stored, expected);
    if (!sum) return impossible_.insert(position);
    sums_.set(position, *sum);
    if (*sum == expected) notice(stored, activated(activationOf(reference_.anyCase()), expected));
  }

  // Of the freedoms that a pass has needed.
  void notice(double stored, double right) {
    if (format_.isInteger()) return;
    if (stored == 0 && std::abs(right) >= format_.smallestSubnormal &&
        activationOf(reference_.anyCase()) != Activation::kGelu)
      remark_ = "subnormals are flushed to zero";
    if (format_.bytes > 1 || !std::isfinite(right) || std::isfinite(roundTo(format_.precision, right))) return;
    remark_ = std::isfinite(stored) ? "FP8 results that overflow saturate" : "FP8 results that overflow are not finite";
  }

  // A sum beside a tie may be rounded either way, so any allowance at all can move an output by a whole step.
  [[nodiscard]] double allowanceAfterLastSteps(double blindSpotOfSums) const {
    const ResultSize& sums = reference_.sums().resultSize();
    const double allowance =
        blindSpotOfSums * (sums.rms > 0 ? sums.rms : 1) + unrounding_.errorOfActivation(sums.largest);
    const bool isRounded = allowance > 0 && !isWide(format_.precision);
    return allowance + (isRounded ? ulpOf(format_.precision, reference_.resultSize().largest) : 0);
  }

  const FinishedReference& reference_;
  const Format& format_;
  const Array& actual_;
  Unrounding unrounding_;
  Array sums_;  // behind the stored values
  PositionSet impossible_;
  std::unique_ptr<PassRule> ruleOfSums_;
  std::atomic<const char*> remark_ = nullptr;
};

}  // namespace

bool hasLastSteps(const Case& anyCase) {
  return !isWide(partOf<Op>(anyCase)->outputType()) || activationOf(anyCase) != Activation::kNone;
}

FinishedReference::FinishedReference(Case anyCase, std::vector<Array> operands)
    : Reference(anyCase, operands), sums_(std::move(anyCase), std::move(operands)) {
  setExpected(finished(sums_));
}

std::unique_ptr<PassRule> FinishedReference::ruleFor(const Standard& standard, const Array& actual) const {
  return std::make_unique<FinishedRule>(*this, standard, actual);
}

Definition FinishedReference::definitionAt(const Indices& coordinates) const {
  Definition definition = sums_.definitionAt(coordinates);
  const Activation activation = activationOf(anyCase());
  if (activation != Activation::kNone) definition.value = activated(activation, static_cast<double>(definition.value));
  return definition;
}

std::string FinishedReference::describeAt(Index position) const {
  const Activation activation = activationOf(anyCase());
  return sums_.describeAt(position) +
         (activation == Activation::kNone ? "" : fmt::format(" before {}", nameOf(activation)));
}

}  // namespace gpuconform
