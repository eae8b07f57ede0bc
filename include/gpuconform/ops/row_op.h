#pragma once

#include <string>
#include <vector>

#include "gpuconform/ops/op.h"

namespace gpuconform {

/// An op whose output falls into rows, each a formula of a few rows of its inputs. It reads no old output, and also has
/// families(): those that it takes.
struct RowOp : Op {
  static inline const Names kThresholdKeys = {"units"};

 protected:
  void expectFamilyAmong(const std::vector<Family>& families) const;
};

/// One on a row-major m x n matrix x.
struct MatrixOp : RowOp {
  Index m = kUnset;
  Index n = kUnset;
  Index ldPad = 0;
  Index offset = 0;
  std::string x;

  /// The distance between the rows of x, and of an output of its shape.
  [[nodiscard]] Index ld() const { return leadingDimension(n, ldPad); }

  void adopt(std::string_view operand, const Indices& shape);

 protected:
  /// The sizes, `options`, the keys of storage and data, x, and then `sources`.
  Fields matrixFields(std::initializer_list<Field> options, std::initializer_list<Field> sources = {});

  /// x, with the axis marked that the op runs along.
  [[nodiscard]] Operand input(Index axis) const;
  [[nodiscard]] Operand outputLikeInput() const;
};

/// One that runs along the rows of x, or along its columns with axis = 0.
struct AxisOp : MatrixOp {
  static constexpr int kOperands = 2;

  template <class T, class Out = T>
  struct Pointers {
    const T* x;
    Out* y;
  };

  Index axis = 1;

  [[nodiscard]] Index lines() const { return axis == 1 ? m : n; }
  [[nodiscard]] Index sumLength() const { return axis == 1 ? n : m; }

  /// From one line to the next, and from one of its elements to the next.
  [[nodiscard]] Index lineStride() const { return axis == 1 ? ld() : 1; }
  [[nodiscard]] Index elementStride() const { return axis == 1 ? 1 : ld(); }

  [[nodiscard]] Operands operands() const { return withOutput({input(axis)}, outputLikeInput()); }

 protected:
  void checkAxis() const;
};

}  // namespace gpuconform
