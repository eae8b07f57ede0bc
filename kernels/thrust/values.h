#pragma once

#include <cstdint>

#include "kernels/thrust/launch.h"

// The kernels compute in float or double. Operands of other types are values at run time, so that they cost no code.

namespace gpuconform::thrust_kernels {

/// The values of an operand, read and written as T.
template <class T>
struct Values {
  void* data;
  Precision type;

  [[gnu::always_inline]] GPUCONFORM_HOST_DEVICE T operator[](Index position) const {
    switch (type) {
      case Precision::kHalf:
        return as<Half>()[position];
      case Precision::kBfloat16:
        return as<Bfloat16>()[position];
      case Precision::kE4m3:
        return as<E4m3>()[position];
      case Precision::kE5m2:
        return as<E5m2>()[position];
      case Precision::kInt8:
        return as<std::int8_t>()[position];
      case Precision::kInt32:
        return static_cast<T>(as<std::int32_t>()[position]);
      case Precision::kFloat:
        return as<float>()[position];
      default:
        return as<T>()[position];
    }
  }

  GPUCONFORM_HOST_DEVICE void set(Index position, T value) const {
    switch (type) {
      case Precision::kHalf:
        return store<Half>(position, value);
      case Precision::kBfloat16:
        return store<Bfloat16>(position, value);
      case Precision::kE4m3:
        return store<E4m3>(position, value);
      case Precision::kE5m2:
        return store<E5m2>(position, value);
      case Precision::kInt32:
        return store<std::int32_t>(position, static_cast<std::int64_t>(value));
      default:
        return store<T>(position, value);
    }
  }

 private:
  template <class Stored>
  [[nodiscard]] GPUCONFORM_HOST_DEVICE Stored* as() const {
    return static_cast<Stored*>(data);
  }

  template <class Stored, class Value>
  GPUCONFORM_HOST_DEVICE void store(Index position, Value value) const {
    as<Stored>()[position] = static_cast<Stored>(value);
  }
};

template <class T>
Values<T> valuesOf(const DeviceOperand& operand) {
  return {operand.data, operand.precision.value_or(kPrecisionOf<T>)};
}

/// to[i] = from[i].
template <class T>
struct Convert {
  Values<T> from;
  Values<T> to;

  GPUCONFORM_HOST_DEVICE void operator()(Index position) const { to.set(position, from[position]); }
};

/// Calls `kernel` with a Call<Op, T> in float or double, whose inputs are converted into the workspace if need be.
template <class Op, class Kernel>
void withWideInputs(const UntypedCall<Op>& call, Kernel kernel) {
  withType(wideTypeOf(call.op.precision), [&]<class T>(T) {
    CallFrame frame = call.frame();
    const Operands operands = call.op.operands();
    for (std::size_t i = 0; i < operands.size(); ++i) {
      DeviceOperand& input = frame.operands[i];
      if (operands[i].isWritten() || input.holds<T>()) continue;
      const Index count = operands[i].sparsity ? input.entries : operands[i].layout.spanFromFirst();
      const Values<T> narrow = valuesOf<T>(input);
      input.data = call.template workspace<T>(count);
      input.precision = kPrecisionOf<T>;
      launch(count, 1, Convert<T>{narrow, valuesOf<T>(input)});
    }
    kernel(Call<Op, T>(call.op, frame));
  });
}

/// The output of a sum op.
template <class T>
struct Scaling {
  T alpha;
  T beta;
  Values<T> output;

  /// alpha * sum + beta * (the old value), which is not read if beta is 0.
  [[nodiscard]] GPUCONFORM_HOST_DEVICE T scaled(T sum, Index position) const {
    return beta == 0 ? alpha * sum : alpha * sum + beta * output[position];
  }

  GPUCONFORM_HOST_DEVICE void store(T sum, Index position) const { output.set(position, scaled(sum, position)); }
};

template <class Op, class T>
Scaling<T> scalingOf(const Call<Op, T>& call) {
  return {call.alpha(), call.beta(), valuesOf<T>(call.output())};
}

}  // namespace gpuconform::thrust_kernels
