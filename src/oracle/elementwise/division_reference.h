#pragma once

#include "reference/ops.h"
#include "src/oracle/reference.h"

namespace gpuconform {

/// The right result of a division op.
class DivisionReference final : public Reference {
 public:
  DivisionReference(Case anyCase, std::vector<Array> operands);

  [[nodiscard]] std::unique_ptr<PassRule> ruleFor(const Standard& standard, const Array& actual) const override;
  [[nodiscard]] Definition definitionAt(const Indices& coordinates) const override;
  [[nodiscard]] std::string describeAt(Index position) const override;
  [[nodiscard]] double errorScaleAt(Index position, double actual) const override;

  [[nodiscard]] const DivisionOp& op() const { return *partOf<DivisionOp>(anyCase()); }

  /// The x and y of an element, and their result under some way to divide, as the output would hold it.
  [[nodiscard]] Term operandsAt(Index position) const;
  [[nodiscard]] double divide(const Divider& divider, Term pair) const;
};

}  // namespace gpuconform
