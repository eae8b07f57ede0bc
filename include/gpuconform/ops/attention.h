#pragma once

#include "gpuconform/ops/row_op.h"

namespace gpuconform {

/// Under a causal mask, the last key that a query sees has its own position; or the last query sees the last key.
enum class Mask : std::uint8_t { kNone, kCausal, kCausalEnd };
inline Names namesOf(Mask /*tag*/) { return {"none", "causal", "causal_end"}; }

/// The order in storage of batch, head, position in the sequence, and d.
enum class HeadLayout : std::uint8_t { kBhsd, kBshd };
inline Names namesOf(HeadLayout /*tag*/) { return {"bhsd", "bshd"}; }

/// The keys from `first` up to `end`. It is empty if they are equal.
struct KeyRange {
  Index first;
  Index end;
};

/// o = softmax(scale * q * k' + attn_mask) * v, over the keys that each query sees. q and o are
/// batch x heads x qLen x d, and k and v are batch x keyHeads() x kvLen x d. The operand attn_mask is packed.
struct Attention : RowOp {
  static constexpr std::string_view kName = "attention";
  static constexpr int kOperands = 4;
  static inline const Names kThresholdKeys = {"units", "rms"};
  static constexpr double kWorkspaceFactor = 256;  ///< plain code stores all the scores

  template <class T, class Out = T>
  struct Pointers {
    const T* q;
    const T* k;
    const T* v;
    Out* o;
  };

  Index batch = 1;
  Index heads = 1;
  Index kvHeads = kImpliedSize;  ///< read it through keyHeads()
  Index qLen = kUnset;
  Index kvLen = kUnset;
  Index d = kUnset;
  Mask mask = Mask::kNone;
  Index window = 0;             ///< unless 0, it hides the keys so many places or more before the diagonal
  double scale = kImpliedReal;  ///< read it through scoreScale()
  HeadLayout layout = HeadLayout::kBhsd;
  bool additiveMask = false;
  std::string q, k, v, attnMask;

  [[nodiscard]] Index keyHeads() const { return kvHeads == kImpliedSize ? heads : kvHeads; }
  [[nodiscard]] Index keyHeadOf(Index head) const { return head / (heads / keyHeads()); }
  [[nodiscard]] double defaultScale() const;
  [[nodiscard]] double scoreScale() const { return std::isnan(scale) ? defaultScale() : scale; }

  /// The key on the diagonal of query i is i plus this.
  [[nodiscard]] Index diagonal() const { return mask == Mask::kCausalEnd ? kvLen - qLen : 0; }
  [[nodiscard]] KeyRange keysSeenBy(Index query) const;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): see Op
  [[nodiscard]] Features features() const { return Op::features().set(Feature::kAdditiveMask, additiveMask); }
  [[nodiscard]] Index sumLength() const { return kvLen; }
  [[nodiscard]] static std::vector<Family> families();

  Fields fields();
  void adopt(std::string_view operand, const Indices& shape);
  void check() const;
  [[nodiscard]] Operands operands() const;
};

}  // namespace gpuconform
