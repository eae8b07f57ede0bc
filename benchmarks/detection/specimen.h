#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpuconform/ops/traits.h"
#include "src/oracle/sum/sum_reference.h"

namespace gpuconform::detection {

/// One output element, before it is computed. For a division, the sum's one term holds x and y.
struct Element {
  const Case& anyCase;
  const Indices& shape;
  Indices at;
  Sum sum;
  double old;  ///< what the output holds there

  /// In which correct code computes.
  [[nodiscard]] Precision precision() const { return wideTypeOf(precisionOf(anyCase)); }
  [[nodiscard]] bool isLastAlong(int axisFromTheEnd) const {
    return at.rbegin()[axisFromTheEnd] + 1 == shape.rbegin()[axisFromTheEnd];
  }
  [[nodiscard]] double divided(const Divider& divider) const;
  [[nodiscard]] Divider divider() const { return {precision(), partOf<DivisionOp>(anyCase)->rule}; }

  /// By a plain loop, or by the right formula.
  [[nodiscard]] double value() const;
};

/// The value of an element; nothing leaves it unwritten.
using Compute = std::function<std::optional<double>(Element&)>;

/// What becomes of that value before it is stored.
using Finish = std::function<double(const Element&, double value)>;

/// Writes the whole output of a row op.
using RowKernel = std::function<void(const Case&, const std::vector<Array>& operands)>;

/// A fault is sought in the default tier, unless it is planted for users' own data.
enum class Group : std::uint8_t { kCorrect, kListed, kPair, kOwnData, kNarrow, kRow };
inline Names namesOf(Group /*tag*/) { return {"correct", "listed", "pair", "own_data", "narrow", "row"}; }

/// A subject of the benchmark: a plain host kernel for any op, with hooks to make it differ.
struct Specimen {
  std::string description;
  Compute compute = [](Element& element) { return element.value(); };
  std::function<void(Case&, std::vector<Array>& operands)> before = {};
  std::function<void(const Case&, std::vector<Array>& operands)> after = {};

  std::string op = {};  ///< empty for all but the row ops
  std::optional<Precision> precision = {};
  Traits traits = {};
  Group group = Group::kCorrect;
  std::string cause = {};  ///< the id that diagnosis should give; empty if it has none for this fault
  bool takesLargeCases = false;
  Finish finish = [](const Element& element, double value) { return activated(activationOf(element.anyCase), value); };
  /// If set, it declines all other cases, on which it would be right anyway.
  std::function<bool(const Case&)> firesOn = {};
  RowKernel rows = {};

  /// Spelling out every sum is slow, so most specimens leave out the largest cases.
  [[nodiscard]] bool takes(const Case& anyCase) const;
  [[nodiscard]] bool isFor(std::string_view anOp, Precision aPrecision) const;

  /// Writes a dense output in place, and replaces a CSR one.
  void run(Case anyCase, std::vector<Array>& operands) const;
};

std::vector<Specimen> correctSpecimens();
std::vector<Specimen> faultySpecimens();
std::vector<Specimen> pairSpecimens();
std::vector<Specimen> narrowCorrectSpecimens();
std::vector<Specimen> narrowFaultySpecimens();
std::vector<Specimen> rowCorrectSpecimens();
std::vector<Specimen> rowFaultySpecimens();

/// `value` with a significand of `bits` bits.
double roundedTo(int bits, double value);
double cutTo(int bits, long double value);

/// Converts both factors of every term, then adds them up plainly.
Compute withInputs(double (*convert)(int, double), int bits);
inline double cut(int bits, double value) { return cutTo(bits, value); }

}  // namespace gpuconform::detection
