#pragma once

#include "specimen.h"

// The parts from which the lists of faults are built.

namespace gpuconform::detection {

/// The faults of one op and precision.
class Faults {
 public:
  Faults(std::vector<Specimen>& all, std::string_view op, Precision precision, Group group = Group::kListed)
      : all_(all), op_(op), precision_(precision), group_(group) {}

  Specimen& operator()(const char* description, const char* cause, const Compute& compute = {}) const {
    Specimen& added = all_.emplace_back(
        Specimen{.description = description, .op = op_, .precision = precision_, .group = group_, .cause = cause});
    if (compute) added.compute = compute;
    return added;
  }

 private:
  std::vector<Specimen>& all_;
  std::string op_;
  Precision precision_;
  Group group_;
};

using Where = std::function<bool(const Element&)>;

/// `fault` where `fires`, and the right value elsewhere.
Compute only(const Where& fires, const Compute& fault);

/// Changes the sum, then adds it up plainly.
Compute withSum(const std::function<void(Sum&)>& change);

std::optional<double> unwritten(Element& element);
std::optional<double> oneUlpUp(Element& element);
std::optional<double> readingOldOutput(Element& element);
std::optional<double> truncating(Element& element);
std::optional<double> flushingInputs(Element& element);
std::optional<double> flushingProducts(Element& element);
std::optional<double> threeTimesTf32(Element& element);
Compute withAccumulator(int bits);
Compute underRule(Rule rule);
Compute byReciprocal(int errorInUlps);

void loseLast(Sum& sum);
void doubleFirst(Sum& sum);
void ignoreAlpha(Sum& sum);
void squareAlpha(Sum& sum);
void ignoreBeta(Sum& sum);
void squareBeta(Sum& sum);
std::function<void(Sum&)> loseRemainderOf(std::size_t tile);

/// Walks a transposed operand as if it were a plain one.
std::function<void(Case&, std::vector<Array>&)> droppingTranspose(int operand);

/// Stops reading a row of a CSR operand at the first column that is out of order.
std::function<void(Case&, std::vector<Array>&)> assumingSorted(int operand);

bool inLastRow(const Element& element);
bool inLastElement(const Element& element);

}  // namespace gpuconform::detection
