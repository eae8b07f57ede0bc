#pragma once

#include <functional>
#include <optional>

#include "src/diagnosis/evidence.h"
#include "src/oracle/sum/sum_reference.h"

namespace gpuconform {

inline const Sum& sumOf(const Observation& seen) { return std::any_cast<const Sum&>(seen.parts); }

const SumReference& sumsOf(const Trial& trial);

/// Whether a fault would show in every element, as one of arithmetic does, or may be confined to some.
enum class Reach : std::uint8_t { kEverywhere, kBadElements };

/// The sum that faulty code would compute in place of an observed one.
using SumModel = std::function<Sum(const Observation&)>;

/// What it would make of a sum's value, in place of the case's activation.
using ActivationModel = std::function<double(const Sum&, double value)>;

/// By how many bits `model` predicts the observations better than the correct sums do. Nothing if it misses any by
/// more than rounding, or gains so little that the best of `candidates` could do as well by chance.
std::optional<double> fitOf(const Evidence& evidence, const SumModel& model, Reach reach, Index candidates = 1,
                            const ActivationModel& activation = {});

/// Whether the output is that of the same storage, read as `reinterpret` makes of the case and its operands.
bool fitsReinterpretation(const Evidence& evidence, const std::function<void(Case&, std::vector<Array>&)>& reinterpret);

/// How far correct code of the subject's class may miss `value`, which is that of `sum`, before its last rounding.
long double roundingOf(const Sum& sum, long double value, const Evidence& evidence);

inline bool hasNarrowOutput(const Evidence& evidence) { return formatOf(evidence.outputType()).isNarrowFloat(); }

/// The sum of the products alone.
long double productsOf(const Sum& sum);

/// What the output holds if the activation and the rounding are right.
double storedFor(const Evidence& evidence, double value);

/// Whether `finish`, a monotonic function of the sum of the products, can give the observed value.
bool canFinishAs(const Evidence& evidence, const Observation& seen, const std::function<double(double)>& finish);

/// Whether correct code can.
bool isAsCorrectCodeGives(const Evidence& evidence, const Observation& seen);

/// So many elements that correct code cannot give must fit a model of roundings, as each has only a few neighbours.
inline constexpr Index kFewestToExplain = 4;

}  // namespace gpuconform
