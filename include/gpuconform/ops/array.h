#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "gpuconform/ops/csr.h"
#include "gpuconform/ops/layout.h"
#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// The values of an operand in host memory, dense or CSR. Copies share their storage.
class Array {
 public:
  Array() = default;

  /// The values are not set.
  Array(Precision precision, Layout layout);
  Array(Precision precision, std::shared_ptr<const CsrPattern> pattern);

  /// Views `storage`, which must outlive the array.
  Array(Precision precision, Layout layout, std::byte* storage);

  [[nodiscard]] Precision precision() const { return format_->precision; }

  /// Of the values: for a CSR matrix, one axis over its entries.
  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// Null for a dense array.
  [[nodiscard]] const std::shared_ptr<const CsrPattern>& pattern() const { return pattern_; }
  [[nodiscard]] Indices shape() const;

  /// Of the value at `position`, in an array without gaps.
  [[nodiscard]] Indices coordinatesOf(Index position) const;

  /// The length of the storage, gaps included.
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] std::span<std::byte> bytes() const;
  [[nodiscard]] bool isPoisoned(Index position) const;

  template <class T>
  [[nodiscard]] T* storage() const {
    return static_cast<T*>(storage_.get());
  }

  double operator[](Index position) const { return format_->decode(storage_.get(), position); }
  void set(Index position, double value) const { format_->encode(storage_.get(), position, value); }

  /// The same two for consecutive positions.
  void read(Index first, std::span<double> values) const;
  void write(Index first, std::span<const double> values) const;

  /// The same storage, read in another way.
  [[nodiscard]] Array viewedAs(Layout layout) const;
  [[nodiscard]] Array viewedAs(std::shared_ptr<const CsrPattern> pattern) const;

  /// New storage of the same layout and pattern; the values are not set.
  [[nodiscard]] Array blank(Precision precision) const;
  [[nodiscard]] Array clone() const;
  void poison() const;

  /// On the positions from `begin` up to `end`, and on one core.
  void poison(Index begin, Index end) const;
  [[nodiscard]] Index countPoison(Index begin, Index end) const;

 private:
  const Format* format_ = &formatOf(Precision::kFloat);
  Layout layout_;
  Index size_ = 0;
  std::shared_ptr<const CsrPattern> pattern_;
  std::shared_ptr<void> storage_;
};

/// Copies between dense arrays of one shape, whatever their layouts and precisions.
void copyElements(const Array& from, const Array& to);

/// The whole storage in another type, rounded to nearest; `array` itself if it has that type.
Array converted(const Array& array, Precision precision);

/// In a type that the host computes in.
inline Array widened(const Array& array) { return converted(array, wideTypeOf(array.precision())); }

/// memcpy and memcmp on all cores.
void copyBytes(std::span<const std::byte> from, std::byte* to);
bool sameBytes(std::span<const std::byte> left, const std::byte* right);

/// The CSR matrix whose entries `regrouped` picks from `values`.
Array gatherEntries(const Array& values, Regrouped regrouped);

/// The positions of the diagonal of a square matrix without gaps: of the entries that it stores there, if it is CSR.
Indices diagonalOf(const Array& matrix);

/// A hash of the storage and the pattern, to tell whether two outputs have the same bits.
std::uint64_t fingerprint(const Array& array);

}  // namespace gpuconform
