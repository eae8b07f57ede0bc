#pragma once

#include <memory>
#include <span>
#include <string>

#include "reference/row_ops.h"
#include "src/oracle/rows/estimate.h"
#include "src/oracle/rows/leniency.h"
#include "src/support/blocks.h"

namespace gpuconform::rows {

/// A row op on its inputs: the value of each output element, and the unit of its error. README.md here derives them.
class Formula {
 public:
  virtual ~Formula() = default;

  /// Of the output, along which its rows run; or Rows::kNoAxis.
  [[nodiscard]] virtual int axis() const = 0;
  /// So many rows are worth a task.
  [[nodiscard]] virtual Index rowsAtOnce() const = 0;

  /// Of all the elements of `count` rows, from Eigen's result.
  [[nodiscard]] virtual Estimates estimate(Index first, Index count, const Leniency& leniency, Effort effort) const = 0;
  /// The values of one row, without Eigen.
  [[nodiscard]] virtual WideRow define(Index row) const = 0;

  /// The key in the tolerances that says how many units pass.
  [[nodiscard]] virtual std::string_view thresholdKey(const Leniency& /*leniency*/) const { return "units"; }
  /// For an element that has several right values, which are not close.
  [[nodiscard]] virtual bool isAlsoRight(Index /*row*/, double /*actual*/) const { return false; }
  /// Whether correct code may give `actual` once it has lost the result. It is asked where an Estimate says so.
  [[nodiscard]] virtual bool mayComeOfLoss(Index /*column*/, double /*actual*/) const { return false; }
  /// What a message on a bad element says of its inputs.
  [[nodiscard]] virtual std::string describe(Index /*row*/) const { return {}; }
};

/// One whose every output row comes from one line of the matrix x.
class LineFormula : public Formula {
 public:
  [[nodiscard]] Index rowsAtOnce() const final { return kBlockSize / (x_.length() + 1) + 1; }

  [[nodiscard]] Estimates estimate(Index first, Index count, const Leniency& leniency, Effort effort) const final {
    const Index length = axis() == Rows::kNoAxis ? 1 : x_.length();
    Estimates all(count * length);
    for (Index i = 0; i < count; ++i)
      estimateRow(x_[first + i], leniency, effort, std::span(all).subspan(i * length, length));
    return all;
  }

  [[nodiscard]] Row line(Index row) const { return x_[row]; }

 protected:
  LineFormula(const Array& x, Index axis) : x_(x, static_cast<int>(axis)) {}

  virtual void estimateRow(const Row& x, const Leniency& leniency, Effort effort,
                           std::span<Estimate> estimates) const = 0;

 private:
  Rows x_;
};

std::unique_ptr<Formula> formulaOf(const Reduce& op, const std::vector<Array>& operands);
std::unique_ptr<Formula> formulaOf(const Scan& op, const std::vector<Array>& operands);
std::unique_ptr<Formula> formulaOf(const Softmax& op, const std::vector<Array>& operands);
std::unique_ptr<Formula> formulaOf(const NormOp& op, const std::vector<Array>& operands);
std::unique_ptr<Formula> formulaOf(const Attention& op, const std::vector<Array>& operands);
std::unique_ptr<Formula> formulaOf(const Unary& op, const std::vector<Array>& operands);

/// The formula of a norm has these beside x.
struct NormWeights {
  explicit NormWeights(const std::vector<Array>& operands);

  Row weight;
  std::optional<Row> bias;
};

}  // namespace gpuconform::rows
