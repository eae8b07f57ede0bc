#include "suites/row_cases.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace attention_cases {

const Settings kMasks = {"mask=none", "mask=causal", "mask=causal_end", "mask=causal window=16",
                         "mask=causal_end window=40"};

// The lookup finds a wrong index, and the census a wrong set of keys.
const Settings kTellingData = {"data=signed", "data=lookup", "data=census"};

Cases<Attention> basics() {
  const auto layer = grid<Attention>("batch=2 heads=4 kv_heads=2 q_len=33 kv_len=70 d=32");
  return inEveryType(layer.vary({"mask=none", "mask=causal", "additive_mask=true"}).vary(kTellingData) +
                     layer.vary({"mask=causal_end window=16 data=census", "mask=causal scale=1 data=wide"}));
}

Cases<Attention> masks() {
  const auto shapes =
      grid<Attention>("heads=2 d=32").vary({"q_len=67 kv_len=67", "q_len=35 kv_len=131", "q_len=70 kv_len=37"});
  return inEveryType(
      shapes.vary(kMasks).vary(kTellingData) + shapes.with("window=8 data=census") +
      shapes.with("scale=1 data=wide").vary({"mask=causal", "mask=causal_end window=40", "additive_mask=true"}) +
      shapes.with("mask=causal_end window=1").vary({"", "data=census"}) +
      (shapes + grid<Attention>("heads=2 q_len=7 kv_len=1100 d=64")).with("additive_mask=true").vary(kTellingData));
}

// Code that splits the keys, or skips those outside a window, must find its place in an additive mask.
Cases<Attention> additiveMasksInParts() {
  return inEveryType(
      grid<Attention>("heads=2 additive_mask=true")
          .vary({"batch=2 kv_heads=1 q_len=1 kv_len=4099 d=64", "q_len=35 kv_len=131 d=32 mask=causal_end window=16"})
          .vary({"data=signed", "data=census"}));
}

// Decoding kernels pack the heads that share their keys into tiles of 8 or 16.
Cases<Attention> largeGroups() {
  return inEveryType(grid<Attention>("heads=34 kv_heads=2 kv_len=300 d=64 data=lookup").vary(&Attention::qLen, {1, 5}));
}

Cases<Attention> kernelKinds() {
  return inEveryType(grid<Attention>().vary(
      {"heads=2 q_len=128 kv_len=256 d=64", "heads=6 kv_heads=2 q_len=1 kv_len=1027 d=128 layout=bshd"}));
}

// The weights of a census are exact, so it shows how the output is rounded, if its rows have many lengths.
Cases<Attention> outputRounding() {
  return inNarrowTypes(kernelKinds().with("mask=causal_end d=16 data=census").vary({"", "out=float"}));
}

// Models that scale their queries themselves, or by the width.
Cases<Attention> scales() { return kernelKinds().vary(&Attention::scale, {1, 0.01}); }

// No model has these. They turn a masked score into NaN or the largest, if it is scaled after it is masked.
Cases<Attention> scalesFromZeroDown() {
  return kernelKinds().vary(&Attention::scale, {0, -0.1}).vary({"mask=none", "mask=causal_end"});
}

// One query, as in decoding, and a few.
Cases<Attention> longKeys(const Indices& lengths) {
  return inEveryType(grid<Attention>("heads=4 kv_heads=1 d=64 mask=causal_end")
                         .vary(&Attention::kvLen, lengths)
                         .vary(&Attention::qLen, {1, 5}))
      .vary({"data=signed", "data=positive", "data=ascending", "data=lookup", "data=census"});
}

// Kernels split so many keys among blocks. Where the scores are low, one key of padding outweighs them all. A
// lookup puts the largest score in any one block.
Cases<Attention> splitKeys() {
  return inEveryType(grid<Attention>("heads=2 kv_heads=1 kv_len=33001 d=64")
                         .vary({"q_len=1", "q_len=5 mask=causal_end"})
                         .vary({"data=census", "data=negative", "data=lookup"}));
}

// The windows of models, in decoding.
Cases<Attention> slidingWindows() {
  return inEveryType(grid<Attention>("heads=2 kv_len=4200 d=64 mask=causal_end data=census")
                         .vary(&Attention::window, {64, 128, 511, 1024, 4096})
                         .vary(&Attention::qLen, {1, 5}));
}

Cases<Attention> headSizes() {
  return inEveryType(grid<Attention>("heads=2 q_len=130 kv_len=259")
                         .vary(&Attention::d, {8, 16, 24, 40, 72, 80, 96, 112, 128, 160, 192, 256}))
      .vary(kTellingData);
}

Cases<Attention> models() {
  const auto layers =
      grid<Attention>("mask=causal layout=bshd")
          .vary({"heads=12 q_len=1024 kv_len=1024 d=64", "heads=8 kv_heads=2 q_len=2048 kv_len=2048 d=128",
                 "heads=2 kv_heads=1 q_len=8192 kv_len=8192 d=128 window=4096",
                 "q_len=32768 kv_len=32768 d=32 window=1024"});
  return inNarrowTypes(layers.vary(kTellingData));
}

Cases<Attention> walk(Tier tier) {
  const auto tiny = grid<Attention>("q_len=2 kv_len=2 d=8");
  // The reference sets up its products for each head.
  const Index most = tier == Tier::kDefault ? Index{1} << 17 : Index{1} << 22;
  const auto all =
      boundaryWalk(tiny, {&Attention::batch, &Attention::heads, &Attention::qLen, &Attention::kvLen}, tier,
                   kLargestJWhereSlow)
          .where([&](const Attention& op) { return std::max({op.batch, op.heads, op.qLen, op.kvLen}) <= most + 1; })
          .changed([](Attention& op) { op.data = op.kvLen > 2 ? Family::kCensus : Family::kSigned; });
  return all + all.only(Precision::kFloat).vary(&Op::precision, {Precision::kHalf});
}

Cases<Attention> random(std::uint64_t seed) {
  const auto shapes = randomShapes(grid<Attention>("heads=2"), {&Attention::qLen, &Attention::kvLen}, 700, 20, seed);
  return inEveryType(shapes.spread({"d=32", "d=64", "d=80", "d=128"}).spread(kMasks).spread(kTellingData));
}

// The queries and the output pass 2^31 bytes, 2^32 bytes and 2^32 elements, and so do the keys and the values.
Cases<Attention> past32Bits() {
  return grid<Attention>("d=128 data=lookup")
      .only(Precision::kFloat)
      .vary(&Op::precision, {Precision::kHalf})
      .vary({"heads=1025 q_len=8192 kv_len=8", "heads=4097 q_len=8192 kv_len=8 layout=bshd",
             "batch=1025 q_len=1 kv_len=8192", "heads=4097 q_len=1 kv_len=8192"});
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  switch (tier) {
    case Tier::kSmoke:
      return basics();
    case Tier::kDefault:
      return masks() + additiveMasksInParts() + largeGroups() +
             onEveryFamily(kernelKinds().vary({"", "additive_mask=true"})) + outputRounding() + scales() +
             longKeys({4099}) + splitKeys() + slidingWindows() + walk(tier) + grid<Attention>("q_len=0 kv_len=4 d=8");
    case Tier::kFull:
      return longKeys({16384, 32767, 32768}) + headSizes() + scalesFromZeroDown() + models() + random(seed) +
             walk(tier);
    default:
      return past32Bits();
  }
}

const bool kRegistered = registerCases(casesOf, attentionSpace);

}  // namespace attention_cases

}  // namespace gpuconform
