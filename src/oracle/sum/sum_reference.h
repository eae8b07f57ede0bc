#pragma once

#include <optional>
#include <vector>

#include "reference/epilogue.h"
#include "reference/ops.h"
#include "src/oracle/reference.h"
#include "src/oracle/sum/leeway.h"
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
  void scaleAndSurvey(const Indices& coordinates, Sum& sum) const;

  TermSource terms_;
  Array old_;
  double alpha_;
  double beta_;
  std::optional<FactorScales> scales_;
  std::optional<Array> bias_;
  Term smallestNormals_ = {};  // of narrow factors
};

/// An array that is added to the products, times a factor.
struct Addend {
  Array values;
  double factor;
};

/// The sums of a sum op in the wide type of its inputs, and what its rule needs to know about their terms. Unless the
/// case hasLastSteps(), they are its result.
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

  /// In the wide type, and multiplied by their scales.
  [[nodiscard]] const Factors& factors() const { return factors_; }

  /// The old output unless beta is 0, and the bias; in the wide type and the shape of the output.
  [[nodiscard]] const std::vector<Addend>& addends() const { return addends_; }

  /// For dense ops: the result of plain loops, with alpha applied to the sums. It takes a few products' time.
  [[nodiscard]] std::optional<Array> resultInOrder(const PlainOrder& order) const;

  /// estimateScales() and countTerms(), kept for the next subject.
  [[nodiscard]] const Array& scales(Norm norm) const;
  [[nodiscard]] const Array& termCounts() const;

  /// Cheaper answers, where the case has them: the count that all elements share, and coarser scales.
  [[nodiscard]] std::optional<Index> commonTermCount() const;
  [[nodiscard]] const std::optional<LineScales>& lineScales() const;

  /// An error of the sums that adds next to nothing to the blind spot, which gains a step of a narrow output in any
  /// case. Zero for any other output.
  [[nodiscard]] double errorHiddenByRounding() const;

  [[nodiscard]] const PlainSumSample& plainSumSample() const;
  /// It can take half a second, so it is kept for the next subject.
  [[nodiscard]] Yardstick yardstickOfAllOrders(const SampledSum& element) const;
  /// So is what the sample rule makes of an element.
  [[nodiscard]] const Lazy<Leeway>& leewayAt(Index position, Lanes lanes, const Standard& standard) const {
    return leeways_[{position, lanes, standard}];
  }
  [[nodiscard]] Sum sumAt(const Indices& coordinates) const;
  [[nodiscard]] Sum sumAt(Index position) const { return sumAt(expected().coordinatesOf(position)); }

 private:
  Factors factors_;
  std::vector<Addend> addends_;
  LazyMap<Norm, Array> scales_;
  Lazy<Array> termCounts_;
  Lazy<bool> hasEveryTerm_;
  Lazy<std::optional<LineScales>> lineScales_;
  Lazy<PlainSumSample> plainSumSample_;
  LazyMap<Index, Yardstick> yardsticksOfAllOrders_;
  LazyList<std::tuple<Index, Lanes, Standard>, Leeway> leeways_;
  Lazy<Sums> sums_;
};

/// multiply() and unevenTermCounts() for whichever sum op the case is.
Array productOf(const Case& anyCase, const Factors& factors);
std::optional<Array> unevenTermCountsOf(const Case& anyCase);

}  // namespace gpuconform
