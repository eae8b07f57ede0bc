#pragma once

#include "specimen.h"

// The parts from which faulty.cpp builds its list.

namespace gpuconform::detection {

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
