#pragma once

#include <functional>
#include <optional>

#include "src/diagnosis/evidence.h"
#include "src/oracle/sum/sum_reference.h"

namespace gpuconform {

inline const Sum& sumOf(const Observation& seen) { return std::any_cast<const Sum&>(seen.parts); }
inline const SumReference& sumsOf(const Trial& trial) { return dynamic_cast<const SumReference&>(*trial.reference); }

/// Whether a fault would show in every element, as one of arithmetic does, or may be confined to some.
enum class Reach : std::uint8_t { kEverywhere, kBadElements };

/// The sum that faulty code would compute in place of an observed one.
using SumModel = std::function<Sum(const Observation&)>;

/// By how many bits `model` predicts the observations better than the correct sums do. Nothing if it misses any by
/// more than rounding, or gains so little that the best of `candidates` could do as well by chance.
std::optional<double> fitOf(const Evidence& evidence, const SumModel& model, Reach reach, Index candidates = 1);

/// How far correct code may miss `value`, which is that of `sum`, before its last rounding.
long double roundingOf(const Sum& sum, long double value, Precision precision);

}  // namespace gpuconform
