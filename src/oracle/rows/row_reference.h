#pragma once

#include <memory>

#include "src/oracle/reference.h"
#include "src/oracle/rows/formula.h"

namespace gpuconform::rows {

/// The right result of a row op.
class RowReference final : public Reference {
 public:
  RowReference(Case anyCase, std::vector<Array> operands);

  [[nodiscard]] std::unique_ptr<PassRule> ruleFor(const Standard& standard, const Array& actual) const override;
  [[nodiscard]] Definition definitionAt(const Indices& coordinates) const override;
  [[nodiscard]] std::string describeAt(Index position) const override;
  [[nodiscard]] double errorScaleAt(Index position, double actual) const override;

  [[nodiscard]] const Formula& formula() const { return *formula_; }
  /// On the inputs as code sees them that takes subnormals for zero.
  [[nodiscard]] const Formula& flushedFormula() const;

  /// Those of expected().
  [[nodiscard]] const Rows& rows() const { return *rows_; }
  [[nodiscard]] std::pair<Index, Index> placeOf(Index position) const {
    return rows_->placeOf(expected().coordinatesOf(position));
  }

  /// The rows fall into blocks of Formula::rowsAtOnce().
  [[nodiscard]] Index blocks() const { return partsOf(rows_->count(), formula_->rowsAtOnce()); }
  [[nodiscard]] std::shared_ptr<const Estimates> estimatesOfBlock(Index block, const Leniency& leniency) const;

  /// Under strict(), for a subject that may not lose a NaN.
  [[nodiscard]] Overview overviewOfBlock(Index block) const { return overviews_[block]; }

  /// In the order of those estimates: the values of an array like expected(), and the position of one of them.
  [[nodiscard]] Row valuesOfBlock(Index block, const Array& array) const;
  [[nodiscard]] Index positionInBlock(Index block, Index number) const;

  /// That of the ieee class.
  [[nodiscard]] const Leniency& strict() const { return strict_; }

 private:
  [[nodiscard]] Index firstRowOf(Index block) const { return block * formula_->rowsAtOnce(); }
  [[nodiscard]] Index rowsIn(Index block) const;

  Leniency strict_;
  std::shared_ptr<const Formula> formula_;
  std::optional<Rows> rows_;
  std::vector<std::shared_ptr<const Estimates>> kept_;  // for each block, under strict(), if they are few enough
  std::vector<Overview> overviews_;
  Lazy<std::shared_ptr<const Formula>> flushedFormula_;
};

}  // namespace gpuconform::rows
