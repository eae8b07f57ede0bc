#pragma once

#include "src/oracle/sum/sum_reference.h"

namespace gpuconform {

/// Whether the sums of a case go through an activation, or into a narrower type than Eigen's, before they are stored.
bool hasLastSteps(const Case& anyCase);

/// The right result of such a case. Its rule undoes those steps, and leaves the rest to the rule of the sums.
class FinishedReference final : public Reference {
 public:
  FinishedReference(Case anyCase, std::vector<Array> operands);

  [[nodiscard]] const SumReference& sums() const { return sums_; }

  void prepare() const override { sums_.prepare(); }
  [[nodiscard]] std::unique_ptr<PassRule> ruleFor(const Standard& standard, const Array& actual) const override;
  [[nodiscard]] Definition definitionAt(const Indices& coordinates) const override;
  [[nodiscard]] std::string describeAt(Index position) const override;
  [[nodiscard]] double errorScaleAt(Index position, double actual) const override {
    return sums_.errorScaleAt(position, actual);
  }
  [[nodiscard]] std::optional<std::string> whyBeyondPrecision() const override { return sums_.whyBeyondPrecision(); }

 private:
  SumReference sums_;
};

}  // namespace gpuconform
