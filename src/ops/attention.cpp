#include "gpuconform/ops/attention.h"

#include <algorithm>
#include <cmath>

namespace gpuconform {

double Attention::defaultScale() const { return 1 / std::sqrt(static_cast<double>(std::max<Index>(d, 1))); }

KeyRange Attention::keysSeenBy(Index query) const {
  const Index pastDiagonal = query + diagonal() + 1;
  const Index end = mask == Mask::kNone ? kvLen : std::clamp<Index>(pastDiagonal, 0, kvLen);
  return {window == 0 ? 0 : std::clamp<Index>(pastDiagonal - window, 0, end), end};
}

std::vector<Family> Attention::families() {
  using enum Family;
  return {kSigned,    kPositive, kLarge, kSmall,  kNegative, kShifted,
          kAscending, kOnes,     kWide,  kLookup, kCensus,   kNonfinite};
}

Fields Attention::fields() {
  return {{"batch", batch},
          {"heads", heads},
          {"kv_heads", kvHeads, heads},
          {"q_len", qLen},
          {"kv_len", kvLen},
          {"d", d},
          {"mask", mask},
          {"window", window},
          {"scale", scale, defaultScale()},
          {"layout", layout},
          {"additive_mask", additiveMask},
          outField(),
          {"data", data},
          {"fence", fence},
          {"q", q},
          {"k", k},
          {"v", v},
          {"attn_mask", attnMask}};
}

void Attention::adopt(std::string_view operand, const Indices& shape) {
  if (operand == "attn_mask") return adoptSizes(shape, {&qLen, &kvLen});
  if (shape.size() == 4 && batch == 1) batch = shape[0];
  const bool hasHeads = shape.size() >= 3;
  if (operand == "q") {
    if (hasHeads && heads == 1) heads = shape.rbegin()[2];
    adoptSizes(shape, {&qLen, &d});
  } else if (operand == "k" || operand == "v") {
    if (hasHeads && kvHeads == kImpliedSize) kvHeads = shape.rbegin()[2];
    adoptSizes(shape, {&kvLen, &d});
  }
}

void Attention::check() const {
  expectFamilyAmong(families());
  for (const auto& [key, size] :
       {std::pair("batch", batch), {"heads", heads}, {"kv_heads", keyHeads()}, {"kv_len", kvLen}, {"d", d}})
    expect(size >= 1, std::string(key) + " is 0; use 1 or more");
  expect(heads % keyHeads() == 0, "kv_heads does not divide heads; make heads a multiple of it");
  expect(window >= 0, "window is negative; use 1 or more, or 0 for none");
  expect(std::isfinite(roundTo(wideTypeOf(precision), scoreScale())),
         "scale overflows this precision; use a smaller one");
  expect(additiveMask || attnMask.empty(), "attn_mask is given, but not switched on; add additive_mask=true");
}

Operands Attention::operands() const {
  const std::vector<int> order = layout == HeadLayout::kBhsd ? std::vector{0, 1, 2, 3} : std::vector{0, 2, 1, 3};
  const auto perQuery = [&](std::string_view name, const std::string& source) -> Operand {
    return {name, {{"batch"}, {"head"}, {"query"}, {"column"}}, Layout::packed({batch, heads, qLen, d}, order), source};
  };
  const auto perKey = [&](std::string_view name, const std::string& source) -> Operand {
    return {
        name, {{"batch"}, {"head"}, {"key"}, {"column"}}, Layout::packed({batch, keyHeads(), kvLen, d}, order), source};
  };
  Operands inputs = {perQuery("q", q), perKey("k", k), perKey("v", v)};
  if (additiveMask) {
    inputs.push_back({"attn_mask",
                      {{"batch"}, {"head"}, {"query"}, {"key"}},
                      Layout::rowMajor({batch, heads, qLen, kvLen}),
                      attnMask});
    inputs.back().isMask = true;
  }
  return withOutput(inputs, perQuery("o", ""));
}

}  // namespace gpuconform
