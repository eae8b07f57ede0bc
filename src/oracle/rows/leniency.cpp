#include "src/oracle/rows/leniency.h"

#include <algorithm>
#include <cmath>

#include "reference/narrow_order.h"
#include "src/ops/arithmetic_class.h"

namespace gpuconform::rows {
namespace {

// Four units are then the eight yardsticks that a product gets.
constexpr double kYardsticksPerUnit = 2;

// The largest yardstick of any prefix so far, since a scan carries the errors of earlier blocks along.
void widenByLanes(const Row& terms, const Format& accumulator, int lanes, Row& yardsticks) {
  Row partials(lanes);
  long double error = 0;
  long double squares = 0;
  long double largest = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    double& partial = partials[i % lanes];
    const double next = roundTo(accumulator.precision, partial + terms[i]);
    if (!std::isfinite(next)) return;
    error += (static_cast<long double>(next) - partial) - terms[i];
    squares += static_cast<long double>(next) * next;
    partial = next;
    largest = std::max({largest, std::abs(error), accumulator.roundoff * std::sqrt(squares)});
    yardsticks[i] = std::max(yardsticks[i], static_cast<double>(largest));
  }
}

// Each lane keeps up the mean of its terms, as Welford's method does. On a ramp every step rounds the same way.
double errorOfRunningMeans(const Row& terms, Precision accumulator, Index lanes) {
  Row means(lanes);
  for (Index i = 0; i < std::ssize(terms); ++i) {
    double& mean = means[i % lanes];
    const Index count = i / lanes + 1;
    mean = roundTo(accumulator, mean + roundTo(accumulator, (terms[i] - mean) / static_cast<double>(count)));
  }
  long double error = 0;
  for (Index i = 0; i < std::ssize(terms); ++i) error += static_cast<long double>(means[i % lanes]) - terms[i];
  return std::isfinite(error) ? static_cast<double>(std::abs(error) / terms.size()) : 0;
}

}  // namespace

Leniency::Leniency(const Case& anyCase, const Traits& traits)
    : wide(&formatOf(wideTypeOf(precisionOf(anyCase)))),
      steps(wide),
      range(wide),
      accumulator(wide),
      flushes(traits.flushesToZero) {
  const ArithmeticClass& itsClass = classOn(precisionOf(anyCase), traits.arithmetic);
  const Format& input = formatOf(precisionOf(anyCase));
  const Format& output = formatOf(outputTypeOf(anyCase));
  approximates = itsClass.approximates && wide->precision == Precision::kFloat;
  if (itsClass.inputBits) ofFactors = std::ldexp(1.0, 1 - *itsClass.inputBits);
  if (itsClass.accumulator == Accumulator::kInputType) steps = range = accumulator = &input;
  if (itsClass.partials == Partials::kOutputType) {
    // Code that runs step by step keeps the type of its inputs until the last.
    steps = output.isNarrowFloat() && output.bits < input.bits ? &output : &input;
    // Half has more bits than bfloat16, but less range.
    range = output.isNarrowFloat() && output.largest < input.largest ? &output : &input;
    ofPartials = (1 + std::sqrt(traits.splits)) / 4 * steps->roundoff;
  }
}

double Leniency::ofSum(Index terms) const {
  return accumulator->roundoff * std::sqrt(static_cast<double>(terms)) + ofPartials;
}

double Leniency::ofPlainOrders(const Row& terms, Effort effort) const {
  if (effort == Effort::kNone) return 0;
  Sum sum;
  for (const double term : terms) sum.terms.push_back({term, 1});
  const long double exact = exactValue(sum);
  Yardstick yardstick;
  const auto add = [&](const PlainRun& run) {
    yardstick.add(run, exact);
    return false;
  };
  if (accumulator == wide) {
    runPlainOrders(sum, wide->precision, effort == Effort::kAllOrders ? Lanes::kAll : Lanes::kUsual, add);
  } else {
    runNarrowOrders(sum, accumulator->precision, add);
  }
  return kYardsticksPerUnit * static_cast<double>(yardstick.length());
}

double Leniency::ofPlainMeans(const Row& terms, Effort effort) const {
  if (effort == Effort::kNone || terms.empty()) return 0;
  const auto count = static_cast<double>(terms.size());
  double unit = ofPlainOrders(terms, effort) / count;
  // In a narrow type the other ways stall, so they would allow anything.
  if (accumulator != wide) return unit;
  Row quotients = terms;
  Row products = terms;
  for (double& each : quotients) each = roundTo(wide->precision, each / count);
  const double reciprocal = roundTo(wide->precision, 1 / count);
  for (double& each : products) each = roundTo(wide->precision, each * reciprocal);
  // Only equal terms need it, and there the yardstick is the very error. Eight of them would hide a lost term.
  unit = std::max(unit, ofPlainOrders(quotients, effort) / 4);
  if (products != quotients) unit = std::max(unit, ofPlainOrders(products, effort) / 4);
  for (const int lanes : kUsualLanes) unit = std::max(unit, errorOfRunningMeans(terms, wide->precision, lanes));
  return unit;
}

Row Leniency::ofPlainPrefixes(const Row& terms, Effort effort) const {
  constexpr Index kMostAdditions = Index{1} << 27;
  Row units(terms.size());
  const Index affordable = std::min(std::ssize(terms), kMostAdditions / (std::ssize(terms) + 1));
  for (int lanes = 1; lanes <= kMostLanes && effort != Effort::kNone; ++lanes) {
    if (std::ranges::binary_search(kUsualLanes, lanes) || (effort == Effort::kAllOrders && lanes <= affordable))
      widenByLanes(terms, *accumulator, lanes, units);
  }
  for (double& unit : units) unit *= kYardsticksPerUnit;
  return units;
}

}  // namespace gpuconform::rows
