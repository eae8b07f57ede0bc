#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "gpuconform/ops/csr.h"
#include "gpuconform/ops/op.h"

namespace gpuconform {

/// An operand in the memory of a device. It converts to the member of an op's Pointers that stands for it.
struct DeviceOperand {
  void* data = nullptr;
  CsrIndex* indptr = nullptr;
  CsrIndex* indices = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index entries = 0;
  std::function<CsrEntries<void>(Index)> allocateEntries = {};

  template <class T>
  void bind(T*& pointer) const {
    pointer = static_cast<T*>(data);
  }

  template <class T>
  void bind(CsrView<T>& matrix) const {
    matrix = {rows, columns, entries, indptr, indices, static_cast<const T*>(data)};
  }

  template <class T>
  void bind(CsrOutput<T>& matrix) const {
    matrix = {indptr, [this](Index count) {
                const CsrEntries<void> allocated = allocateEntries(count);
                return CsrEntries<T>{allocated.indices, static_cast<T*>(allocated.data)};
              }};
  }
};

/// What the runtime has set up for one run of a subject.
struct CallFrame {
  std::vector<DeviceOperand> operands;
  std::function<void*(std::size_t bytes)> allocateWorkspace;
};

/// Calls `function` on each member of an op's Pointers in `holder`, in order.
template <class Op, class T, class Holder, class Function>
void forEachPointer(Holder& holder, Function function) {
  using Pointers = typename Op::template Pointers<T>;
  std::conditional_t<std::is_const_v<Holder>, const Pointers, Pointers>& pointers = holder;
  const auto onEach = [&](auto&... members) { (function(members), ...); };
  if constexpr (Op::kOperands == 2) {
    auto& [input, output] = pointers;
    onEach(input, output);
  } else {
    static_assert(Op::kOperands == 3, "add a branch for this number of operands");
    auto& [left, right, output] = pointers;
    onEach(left, right, output);
  }
}

/// What a subject gets: the case, and one member per operand, as the op's Pointers list them. Pointers lead into the
/// memory of the worker's device, with the case's offset already added.
template <class Op, class T>
class Call : public Op::template Pointers<T> {
 public:
  Call(const Op& parameters, CallFrame& frame) : op(parameters), frame_(frame) {
    std::size_t index = 0;
    forEachPointer<Op, T>(*this, [&](auto& member) { frame.operands[index++].bind(member); });
  }

  const Op& op;

  [[nodiscard]] T alpha() const { return static_cast<T>(op.alpha); }
  [[nodiscard]] T beta() const { return static_cast<T>(op.beta); }

  /// Scratch memory for the rest of this call: poisoned, guarded, and aligned to 256 bytes.
  /// On a GPU it is ready for work on the default stream.
  template <class Element = std::byte>
  [[nodiscard]] Element* workspace(std::size_t count) const {
    return static_cast<Element*>(frame_.allocateWorkspace(count * sizeof(Element)));
  }

 private:
  CallFrame& frame_;
};

/// The largest power of two, up to 256, that the address of a dense operand's first element is a multiple of.
std::size_t alignmentOf(const Op& op, const Operand& operand);

}  // namespace gpuconform
