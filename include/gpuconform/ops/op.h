#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "gpuconform/ops/family.h"
#include "gpuconform/ops/features.h"
#include "gpuconform/ops/fields.h"
#include "gpuconform/ops/operand.h"
#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// Which end of every buffer lies against an unmapped page, so that a stray read faults.
enum class Fence : std::uint8_t { kNone, kStart, kEnd };
inline Names namesOf(Fence /*tag*/) { return {"none", "start", "end"}; }

enum class MatrixLayout : std::uint8_t { kCol, kRow };
inline Names namesOf(MatrixLayout /*tag*/) { return {"col", "row"}; }

/// The parameters of every op. An op is a struct that derives from this one, may hide its functions, and has:
///
///   kName                        its word in the case text
///   Pointers<T, Out>, kOperands  what a subject gets: one member for each operand that every case has
///   fields()                     its keys, in canonical order
///   adopt(operand, shape)        takes sizes from the shape of a file or literal
///   check()                      throws an InputError unless the parameters make sense
///   operands()
struct Op {
  Precision precision = Precision::kFloat;
  Family data = Family::kSigned;
  Fence fence = Fence::kNone;
  Precision out = kImpliedType;

  [[nodiscard]] Precision outputType() const { return out == kImpliedType ? formatOf(precision).defaultOutput : out; }

  /// Those that the case has off their default.
  [[nodiscard]] Features features() const {
    return Features().set(Feature::kOut, outputType() != formatOf(precision).defaultOutput);
  }

  /// The most terms that an output element can have.
  [[nodiscard]] static Index sumLength() { return 1; }

  /// Its keys in tolerances.yaml, beside those that all sums have.
  static inline const Names kThresholdKeys = {};

  /// How many times the size of its operands a sane subject may want as workspace.
  static constexpr double kWorkspaceFactor = 1;

 protected:
  [[nodiscard]] Field outField() { return {"out", out, formatOf(precision).defaultOutput}; }

  /// `inputs` in the op's precision, and then `output` in its own.
  [[nodiscard]] Operands withOutput(Operands inputs, Operand output, Role role = Role::kOutput) const;
};

/// An op whose every output element is alpha * (a sum of products) + beta * (its old value).
struct SumOp : Op {
  double alpha = 1;
  double beta = 0;
  Index bits = 0;  ///< limits the significands of exact inputs; 0 for the precision's own

  /// Whether both factors are one matrix, so that the diagonal is a sum of squares.
  [[nodiscard]] static bool isSelfProduct() { return false; }

 protected:
  /// `shape`, alpha and beta, `storage`, the keys of generated data, then `sources`.
  Fields sumFields(Fields shape, std::initializer_list<Field> storage, std::initializer_list<Field> sources);
  void checkSum() const;

  /// The old output is read unless beta is 0.
  [[nodiscard]] Operands sumOperands(Operands factors, Operand output) const;
};

/// Throws an InputError with `message` unless `condition` holds.
void expect(bool condition, std::string_view message);
void expectDensity(double density);

/// Sets those of `sizes` that are unset from `shape`; missing axes at the front count as 1.
void adoptSizes(const Indices& shape, std::initializer_list<Index*> sizes);

/// A column-major matrix in logical shape, as BLAS takes it.
Layout blasLayout(Index rows, Index columns, bool transposed, Index padding, Index offset);

/// The distance between the stored columns of such a matrix.
Index leadingDimension(Index storedRows, Index padding);

/// A CSR operand in logical shape. Throws an InputError if 32-bit indices cannot hold it.
Operand csrOperand(Operand operand, Sparsity sparsity);

}  // namespace gpuconform
