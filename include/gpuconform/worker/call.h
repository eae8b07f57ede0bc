#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gpuconform/ops/csr.h"
#include "gpuconform/ops/op.h"

namespace gpuconform {

/// A subject throws this for a case that it does not offer.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The type of the output of a case with inputs of type T, unless it says `out`.
template <class T>
using OutputOf = std::conditional_t<formatOf(kPrecisionOf<T>).defaultOutput == kPrecisionOf<T>, T,
                                    TypeOf<formatOf(kPrecisionOf<T>).defaultOutput>>;

/// The type of its sums, and of alpha and beta.
template <class T>
using AccumulatorOf = TypeOf<formatOf(kPrecisionOf<T>).accumulator>;

/// An operand in the memory of a device. It converts to the member of an op's Pointers that stands for it.
struct DeviceOperand {
  void* data = nullptr;
  CsrIndex* indptr = nullptr;
  CsrIndex* indices = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index entries = 0;
  std::function<CsrEntries<void>(Index)> allocateEntries = {};
  std::string_view name = {};
  std::optional<Precision> precision = {};

  template <class T>
  [[nodiscard]] bool holds() const {
    return precision.value_or(kPrecisionOf<T>) == kPrecisionOf<T>;
  }

  /// Throws Unsupported if its values are of another type.
  template <class T>
  [[nodiscard]] T* as() const {
    if (!holds<T>()) throw Unsupported(std::string(name) + " is not taken as " + std::string(nameOf(*precision)));
    return static_cast<T*>(data);
  }

  template <class T>
  void bind(T*& pointer) const {
    pointer = holds<T>() ? as<T>() : nullptr;
  }
  template <class T>
  void bind(CsrView<T>& matrix) const {
    matrix = {rows, columns, entries, indptr, indices, as<const T>()};
  }
  template <class T>
  void bind(CsrOutput<T>& matrix) const {
    matrix = {indptr, [this](Index count) {
                const CsrEntries<void> allocated = allocateEntries(count);
                return CsrEntries<T>{allocated.indices, holds<T>() ? static_cast<T*>(allocated.data) : nullptr};
              }};
  }
};

/// What the runtime has set up for one run of a subject. The output is the last operand.
struct CallFrame {
  std::vector<DeviceOperand> operands;
  std::function<void*(std::size_t bytes)> allocateWorkspace;
  void* stream = nullptr;
  bool isWorkspaceTight = false;  ///< a library that can do with less should get the least that it allows
};

/// Calls `function` on each member of an op's Pointers in `holder`, in order.
template <class Op, class T, class Holder, class Function>
void forEachPointer(Holder& holder, Function function) {
  using Pointers = typename Op::template Pointers<T, OutputOf<T>>;
  std::conditional_t<std::is_const_v<Holder>, const Pointers, Pointers>& pointers = holder;
  const auto onEach = [&](auto&... members) { (function(members), ...); };
  if constexpr (Op::kOperands == 2) {
    auto& [input, output] = pointers;
    onEach(input, output);
  } else if constexpr (Op::kOperands == 3) {
    auto& [left, right, output] = pointers;
    onEach(left, right, output);
  } else {
    static_assert(Op::kOperands == 4, "add a branch for this number of operands");
    auto& [first, second, third, output] = pointers;
    onEach(first, second, third, output);
  }
}

/// What a subject gets if it takes types as values, as libraries do: the case, and its operands by name. Pointers lead
/// into the memory of the worker's device, with the case's offset already added.
template <class Op>
class UntypedCall {
 public:
  UntypedCall(const Op& parameters, CallFrame& frame) : op(parameters), frame_(frame) {}

  const Op& op;

  [[nodiscard]] const CallFrame& frame() const { return frame_; }
  [[nodiscard]] const DeviceOperand& output() const { return frame_.operands.back(); }

  /// Null for the default stream. A subject gets another only if its traits say `takesStream`, or its worker is
  /// declared thread-safe.
  [[nodiscard]] void* stream() const { return frame_.stream; }

  /// One whose pointers are null, if the case has none of that name.
  [[nodiscard]] const DeviceOperand& operand(std::string_view name) const {
    static const DeviceOperand kNone;
    for (const DeviceOperand& each : frame_.operands) {
      if (each.name == name) return each;
    }
    return kNone;
  }

  /// Scratch memory for the rest of this call: poisoned, guarded, and aligned to 256 bytes.
  /// On a GPU it is ready for work on stream().
  template <class Element = std::byte>
  [[nodiscard]] Element* workspace(std::size_t count) const {
    return static_cast<Element*>(frame_.allocateWorkspace(count * sizeof(Element)));
  }

 private:
  CallFrame& frame_;
};

/// What a subject gets for inputs of type T: also one member per operand, as the op's Pointers list them. One is null
/// if `out` or `b_type` gives it another type than the default.
template <class Op, class T>
class Call : public Op::template Pointers<T, OutputOf<T>>, public UntypedCall<Op> {
 public:
  Call(const Op& parameters, CallFrame& frame) : UntypedCall<Op>(parameters, frame) {
    int index = 0;
    forEachPointer<Op, T>(*this, [&](auto& member) {
      (++index < Op::kOperands ? frame.operands[index - 1] : frame.operands.back()).bind(member);
    });
  }

  [[nodiscard]] AccumulatorOf<T> alpha() const { return static_cast<AccumulatorOf<T>>(this->op.alpha); }
  [[nodiscard]] AccumulatorOf<T> beta() const { return static_cast<AccumulatorOf<T>>(this->op.beta); }
};

inline constexpr std::size_t kAlignmentOfBlocks = 256;

/// The largest power of two, up to that, that the address of a dense operand's first element is a multiple of.
std::size_t alignmentOf(const Op& op, const Operand& operand);

}  // namespace gpuconform
