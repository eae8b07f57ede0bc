#pragma once

#include <functional>

#include "src/diagnosis/evidence.h"
#include "src/oracle/rows/row_reference.h"

namespace gpuconform::rows {

/// One row of a subject's output.
struct SeenRow {
  const RowReference& reference;
  Index row;
  bool isBad;
  bool isOfFailure;  ///< and not of the witness
  Row actual;
  Estimates right;

  [[nodiscard]] const Format& format() const { return formatOf(reference.precision()); }
  [[nodiscard]] bool isOff(Index column) const;

  /// Its input, for the ops on a matrix.
  [[nodiscard]] Row line() const { return dynamic_cast<const LineFormula&>(reference.formula()).line(row); }
};

/// What faulty code would compute in a row; empty if that could be anything.
using Prediction = std::function<WideRow(const SeenRow&)>;

/// Some bad rows of the failure. With them come some of the witness: bad ones if it has any, since a fault may be
/// confined to some rows; and else good ones, which the fault must leave alone.
class SeenRows {
 public:
  explicit SeenRows(const Evidence& evidence);

  [[nodiscard]] const std::vector<SeenRow>& all() const { return rows_; }
  [[nodiscard]] bool isWitnessBad() const;

  /// The bad row that is furthest off.
  [[nodiscard]] const SeenRow* worst() const;

  /// Whether `holds(row, column)` for every element that is off, and there is one.
  [[nodiscard]] bool holdsWhereOff(const std::function<bool(const SeenRow&, Index column)>& holds) const;

  /// Whether the prediction is within the bound everywhere, or within `share` of the row's largest error, and is so
  /// much closer than the right values that the best of so many `candidates` would not be by chance.
  [[nodiscard]] bool fit(const Prediction& predict, double share = 0, Index candidates = 1) const;

  /// Whether the rows are as code gives them that is allowed `looser`, and their errors are not far below that.
  [[nodiscard]] bool fitLeniency(const std::function<Leniency(Leniency)>& looser) const;

 private:
  std::vector<SeenRow> rows_;
};

inline const SeenRows& rowsOf(const Evidence& evidence) { return evidence.digest<SeenRows>(); }

/// The sizes of the blocks in which kernels work, below `length`.
Indices blockSizesBelow(Index length);

}  // namespace gpuconform::rows
