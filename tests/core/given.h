#pragma once

// Operands that count as a user's own, and kinds of data to fill them with.

#include <numbers>
#include <random>

#include "support.h"

namespace gpuconform {

using Random = std::mt19937_64;

// Where a value stands in a factor.
struct Place {
  bool isLeft;
  Index line;
  Index step;    // along the sum
  double share;  // of the sum's length
};
using Values = std::function<double(const Place&, Random&)>;

inline double normal(const Place& /*place*/, Random& random) { return std::normal_distribution()(random); }
inline double uniform(const Place& /*place*/, Random& random) { return std::uniform_real_distribution()(random); }
inline double constant(const Place& place, Random& /*random*/) { return 0.1 + 0.013 * static_cast<double>(place.line); }

inline Values normalTimes(double scale) {
  return [=](const Place& place, Random& random) { return scale * normal(place, random); };
}

// The terms of one period cancel, but those of a lane of that stride do not.
inline Values periodic(Index period) {
  return [=](const Place& place, Random& random) {
    if (!place.isLeft) return constant(place, random);
    return constant(place, random) * (place.step % period == 0 ? static_cast<double>(1 - period) : 1);
  };
}

inline double squareWave(const Place& place, Random& random) {
  return place.isLeft ? uniform(place, random) : constant(place, random) * (place.step % 64 < 32 ? 1 : -1);
}

inline const std::vector<std::pair<std::string, Values>>& kindsOfData() {
  static const std::vector<std::pair<std::string, Values>> kinds = {
      {"normal", normal},
      {"positive", uniform},
      {"constant", constant},
      {"offset", [](const Place& at, Random& random) { return 1000 + normal(at, random); }},
      {"lognormal", [](const Place& at, Random& random) { return std::exp(3 * normal(at, random)); }},
      {"growing", [](const Place& at, Random& random) { return uniform(at, random) * std::exp2(15 * at.share); }},
      {"shrinking", [](const Place& at, Random& random) { return normal(at, random) * std::exp2(-15 * at.share); }},
      {"geometric", [](const Place& at, Random&) { return std::exp2(15 * at.share + static_cast<double>(at.line)); }},
      {"ramp", [](const Place& at, Random&) { return at.share - 0.1 * static_cast<double>(at.line); }},
      {"waves", [](const Place& at,
                   Random&) { return std::sin(2 * std::numbers::pi * at.share * static_cast<double>(at.line + 1)); }},
      {"halves",
       [](const Place& at, Random& random) { return uniform(at, random) * (at.isLeft && at.share > 0.5 ? -1 : 1); }},
      {"rectified", [](const Place& at, Random& random) { return std::max(normal(at, random) - 1, 0.0); }},
      {"integers", [](const Place& at, Random& random) { return std::round(30 * normal(at, random)); }},
      {"outlier", [](const Place& at, Random& random) { return at.step == 0 ? 3000 : uniform(at, random); }},
      {"small", normalTimes(1e-3)},
      {"nearly constant", [](const Place& at, Random& random) { return 0.3 + 1e-5 * normal(at, random); }},
      {"some lines constant",
       [](const Place& at, Random& random) { return at.line % 7 == 0 ? constant(at, random) : normal(at, random); }},
      {"square wave", squareWave},
      {"integer square wave", [](const Place& at, Random& random) { return std::round(500 * squareWave(at, random)); }},
      {"period 2", periodic(2)},
      {"period 3", periodic(3)},
      {"period 11", periodic(11)},
      {"period 12", periodic(12)}};
  return kinds;
}

// A GEMM whose operands count as files, and an output for it.
struct Given {
  Given(const std::string& text, const Values& values, std::uint64_t seed = 1)
      : reference(std::make_from_tuple<SumReference>(caseWith(text, values, seed))),
        output(reference.expected().clone()) {}

  static std::pair<Case, std::vector<Array>> caseWith(const std::string& text, const Values& values,
                                                      std::uint64_t seed) {
    Gemm op = std::get<Gemm>(caseOf(text));
    const std::vector<Array> operands = makeInputs(op, seed);
    Random random(seed);
    for (const bool isLeft : {true, false}) {
      const Array& factor = operands[isLeft ? 0 : 1];
      for (Index i = 0; i < factor.size(); ++i) {
        const Index step = isLeft ? i / op.m : i % op.k;
        const double share = static_cast<double>(step) / static_cast<double>(op.k);
        factor.set(i, values({isLeft, isLeft ? i % op.m : i / op.k, step, share}, random));
      }
    }
    op.a = "a.npy";
    op.b = "b.npy";
    return {op, operands};
  }

  [[nodiscard]] Standard standard(Arithmetic arithmetic = Arithmetic::kIeee) const {
    static const Tolerances tolerances;
    return {tolerances.lookup("gemm", reference.precision(), "mine"), {arithmetic}};
  }
  [[nodiscard]] Judgement judgement(Arithmetic arithmetic = Arithmetic::kIeee) const {
    return judge(reference, output, standard(arithmetic));
  }
  void compute(const std::function<double(Sum, Index position)>& value) const {
    for (Index i = 0; i < output.size(); ++i) output.set(i, value(reference.sumAt(i), i));
  }
  void scale(double factor) const {
    for (Index i = 0; i < output.size(); ++i) output.set(i, factor * reference.expected()[i]);
  }

  SumReference reference;
  Array output;
};

}  // namespace gpuconform
