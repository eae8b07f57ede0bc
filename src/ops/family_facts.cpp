#include "src/ops/family_facts.h"

#include "gpuconform/ops/table.h"

namespace gpuconform {
namespace {

constexpr SumFacts kSumsOfInt8 = {.growth = 127 * 127, .factorBits = 7, .hasRandomIntegers = true};
constexpr SumFacts kOfFloatsOnly = {.suitsIntegers = false};

constexpr auto kFamilyRows = std::to_array<FamilyFacts>({
    {Family::kSigned, "signed", Spread::kOne, Terms::kRandomSign, Use::kBoth, {.growth = 0}},
    {Family::kPositive, "positive", Spread::kOne, Terms::kArbitrary, Use::kSums, {.growth = 1}},
    {Family::kOnes, "ones", Spread::kOne, Terms::kExact, Use::kSums, {.growth = 1, .factorBits = 1}},
    {Family::kLarge, "large", Spread::kWide, Terms::kRandomSign, Use::kSums},
    {Family::kSmall, "small", Spread::kWide, Terms::kRandomSign, Use::kSums, kOfFloatsOnly},
    {Family::kNonfinite,
     "nonfinite",
     Spread::kWide,
     Terms::kRandomSign,
     Use::kSums,
     {.growth = 0, .suitsIntegers = false}},
    {Family::kInt8, "int8", Spread::kOne, Terms::kExact, Use::kSums, kSumsOfInt8},
    {Family::kSpikeA, "spike_a", Spread::kWide, Terms::kExact, Use::kSums},
    {Family::kSpikeB, "spike_b", Spread::kWide, Terms::kExact, Use::kSums},
    {Family::kCross, "cross", Spread::kWide, Terms::kExact, Use::kSums},
    {Family::kIntegers, "integers", Spread::kWide, Terms::kExact, Use::kBoth},
    {Family::kRounding, "rounding", Spread::kWide, Terms::kExact, Use::kSums, kOfFloatsOnly},
    {Family::kRoundingSum, "rounding_sum", Spread::kWide, Terms::kExact, Use::kSums, kOfFloatsOnly},
    {Family::kPowers,
     "powers",
     Spread::kWide,
     Terms::kExact,
     Use::kSums,
     {.factorBits = 1, .hasRoomForAnyScale = true}},
    {Family::kSubnormal, "subnormal", Spread::kTiny, Terms::kExact, Use::kSums, kOfFloatsOnly},
    {Family::kUnderflow, "underflow", Spread::kTiny, Terms::kExact, Use::kSums, kOfFloatsOnly},
    {Family::kCancel, "cancel", Spread::kWide, Terms::kExact, Use::kSums},
    {Family::kTies, "ties", Spread::kWide, Terms::kExact, Use::kSums, kOfFloatsOnly},
    {Family::kNearMultiple, "near_multiple", Spread::kWide, Terms::kArbitrary, Use::kDivision},
    {Family::kSpecial, "special", Spread::kWide, Terms::kArbitrary, Use::kDivision},
    {Family::kWide, "wide", Spread::kWide, Terms::kArbitrary, Use::kDivision},
    {Family::kNegative, "negative", Spread::kWide, Terms::kArbitrary, Use::kNeither},
    {Family::kShifted, "shifted", Spread::kWide, Terms::kArbitrary, Use::kNeither},
    {Family::kAscending, "ascending", Spread::kWide, Terms::kArbitrary, Use::kNeither},
    {Family::kPeak, "peak", Spread::kWide, Terms::kArbitrary, Use::kNeither},
    {Family::kMasked, "masked", Spread::kWide, Terms::kArbitrary, Use::kNeither},
    {Family::kLookup, "lookup", Spread::kWide, Terms::kArbitrary, Use::kNeither},
    {Family::kCensus, "census", Spread::kWide, Terms::kArbitrary, Use::kNeither},
    {Family::kAll, "all", Spread::kWide, Terms::kArbitrary, Use::kNeither},
});
constexpr auto kFamilies = tableBy(&FamilyFacts::family, kFamilyRows);

}  // namespace

Names namesOf(Family /*tag*/) { return namesIn(kFamilies); }

const FamilyFacts& factsOf(Family family) { return rowOf(kFamilies, family); }

}  // namespace gpuconform
