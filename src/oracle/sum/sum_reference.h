#pragma once

#include <optional>
#include <vector>

#include "reference/ops.h"
#include "src/oracle/reference.h"
#include "src/oracle/sum/line_scales.h"
#include "src/oracle/sum/plain_sum_sample.h"
#include "src/oracle/sum/product_scales.h"
#include "src/support/lazy.h"

namespace gpuconform {

/// The definition of a sum op's output elements, for any inputs.
class Sums {
 public:
  Sums(const Case& anyCase, const std::vector<Array>& operands);

  [[nodiscard]] Sum sumAt(const Indices& coordinates) const;

 private:
  TermSource terms_;
  Array old_;
  double alpha_;
  double beta_;
};

/// The right result of a sum op, and what its rule needs to know about the terms.
class SumReference final : public Reference {
 public:
  SumReference(Case anyCase, std::vector<Array> operands);

  void prepare() const override;
  [[nodiscard]] std::unique_ptr<PassRule> ruleFor(const Standard& standard, const Array& actual) const override;
  [[nodiscard]] Definition definitionAt(const Indices& coordinates) const override;
  [[nodiscard]] std::string describeAt(Index position) const override;
  [[nodiscard]] double errorScaleAt(Index position, double actual) const override;
  [[nodiscard]] std::optional<std::string> whyBeyondPrecision() const override;

  [[nodiscard]] const SumOp& op() const { return *partOf<SumOp>(anyCase()); }
  [[nodiscard]] Factors factors() const { return factorsOf(anyCase(), operands()); }

  /// For dense ops: the result of plain loops, with alpha applied to the sums. It takes a few products' time.
  [[nodiscard]] std::optional<Array> resultInOrder(const PlainOrder& order) const;

  /// estimateScales() and countTerms(), kept for the next subject.
  [[nodiscard]] const Array& scales(Norm norm) const;
  [[nodiscard]] const Array& termCounts() const;

  /// Cheaper answers, where the case has them: the count that all elements share, and coarser scales.
  [[nodiscard]] std::optional<Index> commonTermCount() const;
  [[nodiscard]] const std::optional<LineScales>& lineScales() const;

  [[nodiscard]] const PlainSumSample& plainSumSample() const;
  /// It can take half a second, so it is kept for the next subject.
  [[nodiscard]] Yardstick yardstickOfAllOrders(const SampledSum& element) const;
  [[nodiscard]] Sum sumAt(const Indices& coordinates) const;
  [[nodiscard]] Sum sumAt(Index position) const { return sumAt(expected().coordinatesOf(position)); }

 private:
  LazyMap<Norm, Array> scales_;
  Lazy<Array> termCounts_;
  Lazy<bool> hasEveryTerm_;
  Lazy<std::optional<LineScales>> lineScales_;
  Lazy<PlainSumSample> plainSumSample_;
  LazyMap<Index, Yardstick> yardsticksOfAllOrders_;
  Lazy<Sums> sums_;
};

}  // namespace gpuconform
