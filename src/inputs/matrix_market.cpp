#include "src/inputs/matrix_market.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "gpuconform/ops/input_error.h"
#include "gpuconform/ops/op.h"
#include "src/inputs/memory_need.h"
#include "src/inputs/stream_size.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

enum class Symmetry : std::uint8_t { kGeneral, kSymmetric, kSkew };
Names namesOf(Symmetry /*tag*/) { return {"general", "symmetric", "skew-symmetric"}; }

class Reader {
 public:
  Reader(std::istream& file, Precision precision) : file_(file), precision_(precision) {}

  Loaded read() {
    readBanner();
    expect(nextDataLine(), "the file ends before its sizes; add a line with the rows and columns");
    expectWords(isCoordinate_ ? 3 : 2);
    rows_ = sizeAt(0);
    columns_ = sizeAt(1);
    expect(symmetry_ == Symmetry::kGeneral || rows_ == columns_, "a symmetric matrix must be square; check the sizes");
    const Array array = isCoordinate_ ? readCoordinates() : readArray();
    expect(!nextDataLine(), "there are more entries than the size line says; correct that count");
    return {array, rounded_};
  }

  [[nodiscard]] Index lineNumber() const { return lineNumber_; }

 private:
  bool nextLine() {
    do {
      if (!std::getline(file_, line_)) return false;
      ++lineNumber_;
      words_.clear();
      const auto isSpace = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; };
      for (auto end = line_.begin();;) {
        const auto begin = std::find_if_not(end, line_.end(), isSpace);
        if (begin == line_.end()) break;
        end = std::find_if(begin, line_.end(), isSpace);
        words_.emplace_back(begin, end);
      }
    } while (words_.empty());
    return true;
  }

  bool nextDataLine() {
    while (nextLine()) {
      if (!words_[0].starts_with('%')) return true;
    }
    return false;
  }

  void readBanner() {
    const auto isBanner = [&] { return lowercase(words_[0]).ends_with("%matrixmarket"); };
    bool found = nextLine();
    while (found && !isBanner() && words_[0].starts_with('%')) found = nextLine();
    expect(line_.find('\0') == std::string::npos,
           "it holds NUL bytes, as UTF-16 and binary files do; save it as UTF-8 text");
    expect(trim(line_).find('\r') == std::string_view::npos, "its lines end in CR alone; save it with LF or CRLF");
    expect(found && isBanner() && words_.size() == 5,
           "the banner is missing or incomplete; start with '%%MatrixMarket matrix coordinate real general'");
    findName({"matrix"}, words_[1], "object");
    isCoordinate_ = findName({"array", "coordinate"}, words_[2], "format") == 1;
    expect(lowercase(words_[3]) != "complex",
           "it holds complex numbers, and only real ones are supported; use a real matrix");
    isPattern_ = findName({"pattern", "real", "double", "integer"}, words_[3], "field") == 0;
    isInteger_ = lowercase(words_[3]) == "integer";
    expect(isCoordinate_ || !isPattern_, "an array cannot be a pattern; write real, or use the coordinate format");
    symmetry_ = parseName<Symmetry>(words_[4], "symmetry");
  }

  void expectWords(std::size_t count) const {
    if (words_.size() == count) return;
    throw InputError(
        fmt::format("it has {} numbers where {} belong; check it against the banner", words_.size(), count));
  }

  [[nodiscard]] Index sizeAt(int word) const {
    const Index size = parseInteger(words_[word]).value_or(-1);
    if (size >= 0 && size <= kLargestCsrIndex) return size;
    throw InputError(quote(words_[word]) + " is not a whole number from 0 to 2^31 - 2; correct it");
  }

  [[nodiscard]] CsrIndex indexAt(int word, Index limit) const {
    const Index index = sizeAt(word);
    expect(index != 0, "an index is 0, but Matrix Market counts from 1; add 1 to every index");
    if (index > limit) throw InputError(fmt::format("index {} is past the size {}; correct one of them", index, limit));
    return static_cast<CsrIndex>(index - 1);
  }

  double valueAt(int word) {
    const std::string_view digits = words_[word];
    const auto asDouble = parseReal(digits);
    if (!asDouble) throw InputError(quote(digits) + " is not a number; write it as in -1.5e-3");
    const double value = nearestTo(digits, *asDouble, precision_);
    const auto whole = isInteger_ ? parseInteger(digits) : std::nullopt;  // may be too long for a double
    // Writers give a narrow value only the digits of a float.
    const bool isNarrowValue = formatOf(precision_).isNarrowFloat() &&
                               std::abs(value - *asDouble) <= 0x1p-22 * std::abs(*asDouble) && std::isfinite(value);
    rounded_ = rounded_ ||
               !(isNarrowValue || sameValue<long double>(value, whole ? static_cast<long double>(*whole) : *asDouble));
    return value;
  }

  void expectRoom(Index entries, int wordsEach, double bytes) {
    if (entries * wordsEach * 2 - 1 > bytesLeft(file_)) {
      throw InputError(fmt::format(
          "the size line promises {} entries, more than the file can hold; it may be cut short", withCommas(entries)));
    }
    expectRoomFor(bytes);
  }

  void nextEntry(Index read, Index entries, int words) {
    if (!nextDataLine()) {
      throw InputError(fmt::format("the file ends after {} of {} entries; it may be cut short", withCommas(read),
                                   withCommas(entries)));
    }
    expectWords(words);
  }

  [[nodiscard]] double mirrored(double value) const { return symmetry_ == Symmetry::kSkew ? -value : value; }

  Array readCoordinates() {
    const Index entries = sizeAt(2);
    const int words = isPattern_ ? 2 : 3;
    expectRoom(entries, words, 64.0 * static_cast<double>(entries) + 16.0 * static_cast<double>(rows_ + columns_));
    std::vector<CsrIndex> rows;
    std::vector<CsrIndex> columns;
    std::vector<double> values;
    const auto add = [&](CsrIndex first, CsrIndex second, double value) {
      rows.push_back(first);
      columns.push_back(second);
      values.push_back(value);
    };
    for (Index entry = 0; entry < entries; ++entry) {
      nextEntry(entry, entries, words);
      const CsrIndex row = indexAt(0, rows_);
      const CsrIndex column = indexAt(1, columns_);
      const double value = isPattern_ ? 1 : valueAt(2);
      add(row, column, value);
      if (symmetry_ != Symmetry::kGeneral && row != column) add(column, row, mirrored(value));
    }
    expect(std::ssize(values) <= kLargestCsrIndex, "mirrored, it has 2^31 entries or more; use a smaller matrix");
    Regrouped grouped = groupByRow(rows_, columns_, rows, columns);
    Array matrix(precision_, std::make_shared<CsrPattern>(std::move(grouped.pattern)));
    for (Index entry = 0; entry < matrix.size(); ++entry) matrix.set(entry, values[grouped.origin[entry]]);
    return matrix;
  }

  Array readArray() {
    const bool isGeneral = symmetry_ == Symmetry::kGeneral;
    const Index belowDiagonal = symmetry_ == Symmetry::kSkew ? 1 : 0;
    const Index elements = checkedProduct(rows_, columns_);
    const Index entries = isGeneral ? elements : (elements + rows_) / 2 - belowDiagonal * rows_;
    expectRoom(entries, 1, 8.0 * static_cast<double>(elements));
    Array matrix(precision_, Layout::packed({rows_, columns_}, {1, 0}));
    std::ranges::fill(matrix.bytes(), std::byte{0});
    for (Index column = 0, read = 0; read < entries; ++column) {
      for (Index row = isGeneral ? 0 : column + belowDiagonal; row < rows_; ++row) {
        nextEntry(read++, entries, 1);
        const double value = valueAt(0);
        if (!isGeneral) matrix.set(row * rows_ + column, mirrored(value));
        matrix.set(column * rows_ + row, value);
      }
    }
    return matrix;
  }

  std::istream& file_;
  Precision precision_;
  std::string line_;
  std::vector<std::string_view> words_;
  Index lineNumber_ = 0;
  bool isCoordinate_ = false;
  bool isPattern_ = false;
  bool isInteger_ = false;
  bool rounded_ = false;
  Symmetry symmetry_ = Symmetry::kGeneral;
  Index rows_ = 0;
  Index columns_ = 0;
};

}  // namespace

Loaded readMatrixMarket(std::istream& file, Precision precision) {
  Reader reader(file, precision);
  try {
    return reader.read();
  } catch (const InputError& error) {
    throw InputError(fmt::format("line {}: {}", std::max<Index>(reader.lineNumber(), 1), error.what()));
  }
}

void writeMatrixMarket(std::ostream& file, const Array& matrix) {
  const CsrPattern& pattern = *matrix.pattern();
  const std::ostreambuf_iterator<char> out(file);
  fmt::format_to(out, "%%MatrixMarket matrix coordinate real general\n{} {} {}\n", pattern.rows, pattern.columns,
                 pattern.entries());
  for (Index row = 0; row < pattern.rows; ++row) {
    for (Index entry = pattern.indptr[row]; entry < pattern.indptr[row + 1]; ++entry) {
      fmt::format_to(out, "{} {} {}\n", row + 1, pattern.indices[entry] + 1, matrix[entry]);
    }
  }
}

}  // namespace gpuconform
