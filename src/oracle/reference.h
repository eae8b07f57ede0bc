#pragma once

#include <any>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"
#include "src/oracle/pass_rule.h"
#include "src/oracle/result_size.h"
#include "src/support/lazy.h"

namespace gpuconform {

/// One output element, by the definition of its op.
struct Definition {
  long double value;
  bool mayBeNan;   ///< whether NaN is right too
  std::any parts;  ///< what it is made of, for the hypotheses of its oracle
};

/// A case, its inputs, and what its oracle knows about the right result. Every subject, variant and rerun shares one.
/// A `position` counts the elements of expected(), which has no gaps. Several threads may use it at once.
class Reference {
 public:
  virtual ~Reference() = default;

  [[nodiscard]] const Case& anyCase() const { return case_; }
  [[nodiscard]] Precision precision() const { return expected_.precision(); }

  /// The storage that a subject starts from.
  [[nodiscard]] const std::vector<Array>& operands() const { return operands_; }
  [[nodiscard]] const Operand& output() const { return output_; }
  [[nodiscard]] const Array& oldOutput() const { return oldOutput_; }

  /// Eigen's result.
  [[nodiscard]] const Array& expected() const { return expected_; }
  [[nodiscard]] const ResultSize& resultSize() const;

  /// Whether an output of zeros would pass, once the judge has found that out.
  [[nodiscard]] const Lazy<bool>& passesZeros(const Standard& standard) const { return passesZeros_[standard]; }

  /// Computes now what the rule will ask about a correct result in the ieee class.
  virtual void prepare() const {}
  /// The rule for `actual`, which is arranged as expected(). It refers to both arguments.
  [[nodiscard]] virtual std::unique_ptr<PassRule> ruleFor(const Standard& standard, const Array& actual) const = 0;

  [[nodiscard]] virtual Definition definitionAt(const Indices& coordinates) const = 0;
  /// What a message on a bad element adds to its expected and actual values.
  [[nodiscard]] virtual std::string describeAt(Index position) const = 0;
  /// What the rule divides the error of an element by, or an estimate of that.
  [[nodiscard]] virtual double errorScaleAt(Index position, double actual) const = 0;
  /// Set if even correct code in this precision may lose the whole result.
  [[nodiscard]] virtual std::optional<std::string> whyBeyondPrecision() const { return std::nullopt; }

 protected:
  Reference(Case anyCase, std::vector<Array> operands);
  Reference(const Reference&) = default;
  Reference& operator=(const Reference&) = default;

  void setExpected(Array expected) { expected_ = std::move(expected); }

 private:
  Case case_;
  std::vector<Array> operands_;
  Operand output_;
  Array oldOutput_;
  Array expected_;
  Lazy<ResultSize> resultSize_;
  LazyList<Standard, bool> passesZeros_;
};

/// The largest error that would have passed, relative to the RMS of the result.
double blindSpotOf(const Reference& reference, double largestAllowance);

/// `function` of the case as its own op, which the caller knows to derive from `Base`.
template <class Base, class Result, class Function>
Result visitAs(const Case& anyCase, Function function) {
  return std::visit(
      [&]<class Actual>(const Actual& op) -> Result {
        if constexpr (std::is_base_of_v<Base, Actual>) return function(op);
        throw std::logic_error("asked about another kind of op");
      },
      anyCase);
}

}  // namespace gpuconform
