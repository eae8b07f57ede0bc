#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "src/diagnosis/hypotheses.h"
#include "src/oracle/rows/hypotheses/hypotheses.h"
#include "src/oracle/rows/output_rounding.h"
#include "src/support/text.h"

namespace gpuconform::rows {
namespace {

// Other keys have other weights, whose rounding the units of the right result do not cover.
constexpr double kShareOfAttention = 1.0 / 16;

// What faulty code makes of a case and of a query, and then of its scores.
struct Misreading {
  std::function<void(Attention&, Query&)> before = [](Attention&, Query&) {};
  std::function<void(const Query&, WideRow& scores)> after = [](const Query&, WideRow&) {};
  double lowestOfMask = -HUGE_VAL;
};

WideRow scoresOf(const Attention& op, AttentionInputs inputs, const Query& query, double lowestOfMask) {
  if (!inputs.mask || std::isinf(lowestOfMask)) return defineScores(op, inputs, query);
  const Row added = (*std::exchange(inputs.mask, std::nullopt))[query.row];
  WideRow scores = defineScores(op, inputs, query);
  for (Index i = 0; i < std::ssize(scores); ++i) scores[i] += std::max(added[query.keys.first + i], lowestOfMask);
  return scores;
}

bool fitsMisreading(const SeenRows& rows, const Misreading& misreading, Index candidates = 1) {
  const auto predict = [&](const SeenRow& seen) {
    Attention op = opOf<Attention>(seen);
    const AttentionInputs inputs(op, seen.reference.operands());
    Query query(op, seen.row);
    misreading.before(op, query);
    query.keys.end = std::clamp<Index>(query.keys.end, 0, op.kvLen);
    query.keys.first = std::clamp<Index>(query.keys.first, 0, query.keys.end);
    WideRow scores = scoresOf(op, inputs, query, misreading.lowestOfMask);
    misreading.after(query, scores);
    // Code that is left with no key may give anything, so the row speaks neither for the misreading nor against it. But
    // a mask that hides the few that are left rules it out.
    if (std::ranges::count(scores, -HUGE_VALL) == std::ssize(scores))
      return op.additiveMask ? WideRow(seen.actual.size(), NAN) : WideRow();
    return defineOutput(op, inputs, query, scores);
  };
  return rows.fit(predict, kShareOfAttention, candidates);
}

const Attention& attentionOf(const Evidence& evidence) { return *partOf<Attention>(evidence.anyCase()); }

Explanation maskOffByOne(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  for (const Index shift : {1, -1}) {
    const auto moveEnd = [&](Attention& op, Query& query) {
      query.keys.end = query.position + op.diagonal() + 1 + shift;
    };
    const auto moveBoth = [&](Attention& op, Query& query) { query.keys = op.keysSeenBy(query.position + shift); };
    if (attentionOf(evidence).mask != Mask::kNone &&
        (fitsMisreading(rows, {moveEnd}) || fitsMisreading(rows, {moveBoth})))
      return fmt::format("the mask is off by one: a query {}",
                         shift > 0 ? "sees the key after its diagonal" : "misses the key on its diagonal");
  }
  return std::nullopt;
}

Explanation windowOffByOne(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  for (const Index shift : {1, -1}) {
    const auto widen = [&](Attention& op, Query& query) {
      query.keys.first = query.position + op.diagonal() + 1 - op.window - shift;
    };
    if (attentionOf(evidence).window > 0 && fitsMisreading(rows, {widen}))
      return fmt::format("the window is off by one: it has one key too {}", shift > 0 ? "many" : "few");
  }
  return std::nullopt;
}

bool fitsOtherCase(const SeenRows& rows, const std::function<void(Attention&)>& change, Index candidates = 1) {
  const auto inOtherCase = [&](Attention& op, Query& query) {
    change(op);
    query = Query(op, query.row);
  };
  return fitsMisreading(rows, {inOtherCase}, candidates);
}

Explanation wrongCorner(const Evidence& evidence) {
  const Mask mask = attentionOf(evidence).mask;
  const auto turn = [](Attention& op) { op.mask = op.mask == Mask::kCausal ? Mask::kCausalEnd : Mask::kCausal; };
  if (mask == Mask::kNone || !fitsOtherCase(rowsOf(evidence), turn)) return std::nullopt;
  return fmt::format("the causal mask starts in the wrong corner: this is mask={}",
                     mask == Mask::kCausal ? "causal_end" : "causal");
}

Explanation maskIgnored(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  if (fitsOtherCase(rows, [](Attention& op) { op.window = 0; })) return "the window is ignored";
  if (fitsMisreading(rows, {[](Attention& op, Query& query) { query.keys.end = op.kvLen; }}))
    return "the mask is ignored";
  return std::nullopt;
}

// Such a mask works on usual scores. Those of `wide` are equal or far apart, as an additive mask makes others, so any
// modest number stands for all.
Explanation finiteMask(const Evidence& evidence) {
  constexpr double kModest = -100;
  const auto seeAll = [](Attention& op, Query& query) { query.keys = {0, op.kvLen}; };
  const auto lowerHidden = [&](const Query& query, WideRow& scores) {
    const KeyRange seen = attentionOf(evidence).keysSeenBy(query.position);
    for (Index key = 0; key < std::ssize(scores); ++key)
      scores[key] += key < seen.first || key >= seen.end ? kModest : 0;
  };
  const Attention& op = attentionOf(evidence);
  const bool isOutweighed = op.data == Family::kWide
                                ? fitsMisreading(rowsOf(evidence), {seeAll, lowerHidden, kModest})
                                : op.additiveMask && fitsMisreading(rowsOf(evidence), {seeAll, lowerHidden});
  if (!isOutweighed || !evidence.passesWith("data=signed additive_mask=false")) return std::nullopt;
  return "keys are hidden by a finite number, such as -10,000, which large scores outweigh";
}

Explanation hiddenKeysToNan(const Evidence& evidence) {
  const auto isNanBesideMask = [](const SeenRow& seen, Index column) {
    const auto& op = opOf<Attention>(seen);
    const AttentionInputs inputs(op, seen.reference.operands());
    return std::isnan(seen.actual[column]) && std::ranges::count((*inputs.mask)[seen.row], -HUGE_VAL) > 0;
  };
  if (!attentionOf(evidence).additiveMask || !rowsOf(evidence).holdsWhereOff(isNanBesideMask)) return std::nullopt;
  return "keys hidden by -infinity give NaN, as when a whole tile of them has a maximum of -infinity";
}

Explanation wrongKeyHead(const Evidence& evidence) {
  using HeadOf = Index (*)(Index head, Index keyHeads);
  constexpr auto kWays = std::to_array<std::pair<const char*, HeadOf>>({
      {"h mod kv_heads", [](Index head, Index keyHeads) { return head % keyHeads; }},
      {"h / kv_heads", [](Index head, Index keyHeads) { return head / keyHeads % keyHeads; }},
      {"h", [](Index head, Index keyHeads) { return std::min(head, keyHeads - 1); }},
      {"0", [](Index, Index) { return Index{0}; }},
  });
  const SeenRows& rows = rowsOf(evidence);
  for (const auto& way : kWays) {
    if (fitsMisreading(rows,
                       {[&](Attention& op, Query& query) { query.keyHead = way.second(query.head, op.keyHeads()); }}))
      return fmt::format("the wrong key head: query head h uses key head {}", way.first);
  }
  return std::nullopt;
}

// The key without which a row comes closest to its output.
Index likeliestLostKey(const SeenRow& seen) {
  const auto& op = opOf<Attention>(seen);
  const AttentionInputs inputs(op, seen.reference.operands());
  const Query query(op, seen.row);
  const WideRow weights = defineWeights(defineScores(op, inputs, query));
  std::pair<long double, Index> best = {HUGE_VALL, 0};
  for (Index key = query.keys.first; key < query.keys.end; ++key) {
    const long double p = weights[key - query.keys.first];
    const Row v = inputs.v[query.rowOfKey(op, key)];
    long double squares = 0;
    for (Index i = 0; i < op.d; ++i)
      squares += std::pow((seen.right[i].value - p * v[i]) / (1 - p) - seen.actual[i], 2);
    if (squares < best.first) best = {squares, key};
  }
  return best.second;
}

Explanation lostKey(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  const Index length = attentionOf(evidence).kvLen;
  std::vector<KeyRange> losses = {{length - 1, length}, {0, 1}};
  for (const Index block : blockSizesBelow(length))
    losses.insert(losses.end(), {{length / block * block, length}, {length - block, length}});
  if (const SeenRow* seen = rows.worst()) losses.push_back({likeliestLostKey(*seen), likeliestLostKey(*seen) + 1});
  for (const KeyRange lost : losses) {
    const auto hide = [&](const Query& query, WideRow& scores) {
      for (Index key = std::max(lost.first, query.keys.first); key < std::min(lost.end, query.keys.end); ++key)
        scores[key - query.keys.first] = -HUGE_VALL;
    };
    // The last key takes no search. It must fit as readily as a short mask, which loses it too.
    const Index candidates = lost.first == length - 1 ? 1 : length;
    if (lost.first == lost.end || lost.end - lost.first == length || !fitsMisreading(rows, {.after = hide}, candidates))
      continue;
    if (lost.end - lost.first == 1)
      return fmt::format("key {} of {} is lost", withCommas(lost.first), withCommas(length));
    return fmt::format("the last {} of {} keys are lost", withCommas(lost.end - lost.first), withCommas(length));
  }
  return std::nullopt;
}

Explanation paddedKeys(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  const Attention& op = attentionOf(evidence);
  const Indices blocks = blockSizesBelow(512);
  for (const Index block : blocks) {
    const Index padded = roundUp(op.kvLen, block);
    // A causal mask hides some of them.
    const auto pad = [&](const Query& query, WideRow& scores) {
      const Index end = op.mask == Mask::kNone ? padded : std::min(padded, query.position + op.diagonal() + 1);
      scores.insert(scores.end(), std::max<Index>(end - op.kvLen, 0), 0);
    };
    if (padded > op.kvLen && fitsMisreading(rows, {.after = pad}, std::ssize(blocks)))
      return fmt::format("padding is counted: {} of zeros past the end", counted(padded - op.kvLen, "key"));
  }
  return std::nullopt;
}

Explanation wrongScale(const Evidence& evidence) {
  const SeenRows& rows = rowsOf(evidence);
  const Attention& op = attentionOf(evidence);
  const double scale = op.scoreScale();
  const auto d = static_cast<double>(op.d);
  const std::vector<std::pair<double, const char*>> others = {
      {1, "is left out"},
      {op.defaultScale(), "is the default, 1 / sqrt(d)"},
      {1 / d, "is 1 / d"},
      {scale * scale, "is applied twice"},
      {std::sqrt(scale), "has its root applied once"},
      {1 / scale, "divides"},
      {scale * std::numbers::log2e, "has a factor of log2(e) too many"},
      {scale * std::numbers::ln2, "lacks the factor of log2(e) that exp2 needs"},
      {1 / std::sqrt(std::bit_ceil(static_cast<std::uint64_t>(op.d))), "is that of d rounded up to a power of two"},
      {1 / std::sqrt(d * static_cast<double>(op.heads)), "is that of all heads together"},
      {1 / std::sqrt(op.kvLen), "is 1 / sqrt(kv_len)"},
      {roundTo(op.precision, scale), "is rounded to the type of the inputs"}};
  for (const auto& other : others) {
    if (std::isfinite(other.first) &&
        fitsOtherCase(rows, [&](Attention& changed) { changed.scale = other.first; }, std::ssize(others)))
      return fmt::format("the scale {}: {:.4g} in place of {:.4g}", other.second, other.first, scale);
  }
  return std::nullopt;
}

// A lookup copies a value, and so shows how many bits it keeps.
Explanation narrowFactors(const Evidence& evidence) {
  constexpr double kOfTf32 = 0x1p-10;
  const auto narrowing = [](Leniency leniency) {
    leniency.ofFactors = kOfTf32;
    return leniency;
  };
  if (!isWide(evidence.precision()) || !rowsOf(evidence).fitLeniency(narrowing)) return std::nullopt;
  const std::optional<Trial> lookup = evidence.rerunWith("q_len=16 kv_len=2 mask=none window=0 scale=1 data=lookup");
  if (!lookup || !lookup->judgement.shown) return std::nullopt;
  const Index shown = *lookup->judgement.shown;
  const double error = std::abs(lookup->judgement.values[shown] / lookup->reference->expected()[shown] - 1);
  if (error > kOfTf32 || error < kOfTf32 / 16) return std::nullopt;
  return "inputs rounded to 11 bits, as TF32 and half do";
}

// In a census, and with a scale of 0, the scores are exact, and only the sums can err.
Explanation narrowScores(const Evidence& evidence) {
  const auto narrowing = [&](Leniency leniency) {
    leniency.steps = leniency.range = &formatOf(evidence.precision());
    return leniency;
  };
  if (isWide(evidence.precision()) || !rowsOf(evidence).fitLeniency(narrowing)) return std::nullopt;
  if (!evidence.passesWith("data=census") || !evidence.passesWith("scale=0 data=positive")) return std::nullopt;
  return fmt::format("the scores are rounded to {}", nameOf(evidence.precision()));
}

Explanation wholeOutputIsCut(const Evidence& evidence) {
  const Trial& failure = evidence.failure();
  if (!isCutThroughout(dynamic_cast<const RowReference&>(*failure.reference), failure.judgement.values))
    return std::nullopt;
  return describeCut(evidence.outputType());
}

Explanation narrowOutput(const Evidence& evidence) {
  const Trial& failure = evidence.failure();
  if (!holdsOnlyInputValues(dynamic_cast<const RowReference&>(*failure.reference), failure.judgement.values) ||
      rowsOf(evidence).holdsWhereOff([](const SeenRow&, Index) { return true; }))
    return std::nullopt;
  return fmt::format("the output is rounded to {} on the way", nameOf(evidence.precision()));
}

constexpr auto kOfAttention = std::to_array<Hypothesis>({
    {"race", 0, race},
    {"never_written", 0, neverWritten},
    {"finite_mask", 0, finiteMask},
    {"masked_to_nan", 0, hiddenKeysToNan},
    {"output_cut", 0, wholeOutputIsCut},
    {"narrow_partials", 0, narrowOutput},
    {"mask_off_by_one", 1, maskOffByOne},
    {"window_off_by_one", 1, windowOffByOne},
    {"wrong_corner", 1, wrongCorner},
    {"mask_ignored", 1, maskIgnored},
    {"wrong_key_head", 1, wrongKeyHead},
    {"lost_key", 1, lostKey},
    {"padding_counted", 1, paddedKeys},
    {"wrong_scale", 1, wrongScale},
    {"output_cut", 2, outputIsCut},
    {"inputs_rounded", 3, narrowFactors},
    {"narrow_partials", 3, narrowScores},
    {"narrow_accumulator", 4, narrowAccumulator},
    {"zeros", 5, zeros},
});

}  // namespace

std::span<const Hypothesis> hypothesesOf(const Attention& /*op*/) { return kOfAttention; }

}  // namespace gpuconform::rows
