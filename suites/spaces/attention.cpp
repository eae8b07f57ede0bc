#include "fixtures/covering/factors.h"
#include "fixtures/grid.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace {

// Kernels are built for a few head sizes, and libraries take multiples of 8 only.
Factor headSizeFactor() {
  const auto eighths = [](Index lowest, Index highest) -> Level<Attention> {
    return {SizeClass{lowest, highest}.name(),
            [=](const Attention& op) { return op.d % 8 == 0 && op.d >= lowest && op.d <= highest; },
            [=](Attention& op, Draw draw) {
              op.d = draw.isLean ? lowest : 8 * between(draw.bits, lowest / 8, highest / 8);
            }};
  };
  const Level<Attention> other = {
      "other", [](const Attention& op) { return op.d % 8 != 0; },
      [](Attention& op, Draw draw) { op.d = 8 * between(draw.bits, 0, 4) + between(scramble(draw.bits), 2, 7); }};
  return preferringFirstLevel(factorOf<Attention>(
      "d", {eighths(8, 56), eighths(64, 64), eighths(72, 120), eighths(128, 128), eighths(136, 256), other}));
}

// With 3 queries for each of 2 key heads, the usual wrong formulas for the key head all differ from the right one.
Factor headsFactor() {
  const auto level = [](const char* name, bool (*holds)(const Attention&), Index heads,
                        Index keyHeads) -> Level<Attention> {
    return {name, holds, [=](Attention& op, Draw) { std::tie(op.heads, op.kvHeads) = std::pair(heads, keyHeads); }};
  };
  return factorOf<Attention>("heads",
                             {level(
                                  "1", [](const Attention& op) { return op.heads == 1; }, 1, 1),
                              level(
                                  "each_its_own", [](const Attention& op) { return op.keyHeads() == op.heads; }, 3, 3),
                              level(
                                  "one_for_all", [](const Attention& op) { return op.keyHeads() == 1; }, 4, 1),
                              level("grouped", [](const Attention&) { return true; }, 6, 2)});
}

// It must be set after the lengths, since a window that hides no key is none.
Factor windowFactor() {
  const auto reach = [](const Attention& op) { return op.qLen + op.diagonal(); };
  const auto within = [=](std::string name, Index lowest, Index highest) -> Level<Attention> {
    return {std::move(name),
            [=](const Attention& op) { return op.window >= lowest && op.window <= highest && op.window < reach(op); },
            [=](Attention& op, Draw draw) {
              op.window = between(draw.bits, lowest, std::clamp(reach(op) - 1, lowest, highest));
            }};
  };
  return factorOf<Attention>("window", {levelOfValue<Attention>("0", &Attention::window, 0), within("2..15", 2, 15),
                                        within("16..", 16, 4096)});
}

Factor scaleFactor() {
  return preferringFirstLevel(factorOf<Attention>(
      "scale",
      {{"default", [](const Attention& op) { return op.scoreScale() == op.defaultScale(); }, [](Attention&, Draw) {}},
       levelOfValue<Attention>("other", &Attention::scale, 0.3)}));
}

// A case says little of its lengths if a query sees no key, or a key is seen by none.
Factor hidingWhereBlind(Factor factor, bool (*isOn)(const Attention&)) {
  factor.hides = [=](const Case& anyCase) {
    const auto& op = std::get<Attention>(anyCase);
    const KeyRange first = op.keysSeenBy(0);
    const KeyRange last = op.keysSeenBy(op.qLen - 1);
    const bool joinsAll = first.first == 0 && first.end > 0 && last.first < last.end && last.end == op.kvLen;
    return isOn(op) && !joinsAll ? Hides::kEverything : Hides::kNothing;
  };
  return factor;
}

// The other families are blind to the queries, or to all keys but a few.
bool showsEachScore(const Attention& op) { return op.data == Family::kSigned; }

// One key among thousands shows on no other.
bool showsEachKey(const Attention& op) { return op.data == Family::kCensus; }

}  // namespace

Space attentionSpace(View view, Precision type) {
  const SizeClasses lengths = sizeClassesOf(view, 1);
  Space space;
  const bool countsKeys = view == View::kNarrow;
  space.bases = grid<Attention>(countsKeys ? "d=8 data=census" : "d=8")
                    .only(Precision::kFloat)
                    .vary({"q_len=5 kv_len=6", "q_len=40 kv_len=41", "q_len=5 kv_len=41 mask=causal_end"});
  space.factors = {
      allSizesFactor<Attention>(view, {{&Attention::qLen, kLargeMatrixSize}, {&Attention::kvLen, kLargeMatrixSize}}),
      sizeFactor<Attention>("q_len", &Attention::qLen, lengths),
      sizeFactor<Attention>("kv_len", &Attention::kvLen, lengths),
      headSizeFactor(),
      countFactor<Attention>("batch", &Attention::batch, {{1, 1}, {2, 7}}),
      headsFactor(),
      hidingWhereBlind(enumFactor<Attention, Mask>("mask", &Attention::mask),
                       [](const Attention& op) { return op.window == 0; }),
      hidingWhereBlind(windowFactor(), [](const Attention& op) { return op.window > 0; }),
      scaleFactor(),
      enumFactor<Attention, HeadLayout>("layout", &Attention::layout),
      fenceFactor(),
      rowFamilyFactor<Attention>(view, {}, {Family::kSigned, Family::kLookup, Family::kCensus},
                                 countsKeys ? showsEachKey : showsEachScore)};
  // One query hides no feature: decoding has kernels of its own.
  space.factors[1].hides = nullptr;
  space.costOf = [=](const Case& anyCase) {
    const auto& op = std::get<Attention>(anyCase);
    // The reference takes five products in double, and exp of each score. Models run attention in the narrow types,
    // so those get the largest cases.
    const double termsPerScore = static_cast<double>(op.d + 16) * (isWide(type) ? 128 : 4);
    const auto queries = static_cast<double>(op.batch * op.heads * op.qLen);
    const auto keys = static_cast<double>(op.batch * op.keyHeads() * op.kvLen);
    return Cost{2 * (queries + keys) * static_cast<double>(op.d),
                queries * static_cast<double>(op.kvLen) * termsPerScore};
  };
  return space;
}

}  // namespace gpuconform
