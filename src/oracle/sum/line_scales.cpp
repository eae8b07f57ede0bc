#include "src/oracle/sum/line_scales.h"

#include <algorithm>

#include "src/oracle/sum/sum_reference.h"
#include "src/support/parallel.h"
#include "src/support/vector_unit.h"

// Let the k magnitudes of a row have the mean a and the standard deviation v a, and those of a column b and w b.
// Then L / k is a b plus their covariance, which by Cauchy-Schwarz is at most v w a b in size. So
//
//   L >= (1 - v w) k a b,   and   Q >= L / sqrt(k) >= (1 - v w) sqrt(k) a b,
//
// whatever the data. The estimate of Q takes the covariance for zero: it is sqrt(k) times the RMS of the row,
// a sqrt(1 + v^2), times that of the column. On uniform data it is off by about 0.4 / sqrt(k).

namespace gpuconform {
namespace {

// Below these a product is cheap, and the errors of the estimates do not average out.
constexpr Index kShortestSum = 256;
constexpr Index kFewestElements = 1024;

// With less, correct results would often go uncleared. Normal values have 0.27, but behind a narrow output
// nearly all sums count as Eigen's.
constexpr double kLowestFloor = 1.0 / 3;
constexpr double kLowestFloorOnOwnData = 1.0 / 5;

constexpr Index kLinesAtOnce = 256;
constexpr Index kLengthAtOnce = 1024;

// Adds |value| and value^2 to the sums of each line. One of the steps is 1.
template <class T>
void addMoments(const T* values, Index lines, Index lineStep, Index length, Index step, double* first, double* second) {
  for (Index line = 0; step == 1 && line < lines; ++line) {
    double magnitudes = 0;
    double squares = 0;
#pragma omp simd reduction(+ : magnitudes, squares)
    for (Index i = 0; i < length; ++i) {
      const double value = values[line * lineStep + i];
      magnitudes += std::abs(value);
      squares += value * value;
    }
    first[line] += magnitudes;
    second[line] += squares;
  }
  for (Index i = 0; step != 1 && i < length; ++i) {
#pragma omp simd
    for (Index line = 0; line < lines; ++line) {
      const double value = values[i * step + line];
      first[line] += std::abs(value);
      second[line] += value * value;
    }
  }
}

struct Lines {
  std::vector<double> scales;
  double variation = 0;  // the largest v
};

// Nothing if the squares leave the range of double.
std::optional<Lines> linesOf(const Array& matrix, int summedAxis) {
  const Layout& layout = matrix.layout();
  const Index count = layout.shape[1 - summedAxis];
  const Index lineStep = layout.strides[1 - summedAxis];
  const Index length = layout.shape[summedAxis];
  const Index step = layout.strides[summedAxis];
  const Index groups = partsOf(count, kLinesAtOnce);
  const Index parts = partsOf(length, kLengthAtOnce);
  std::vector<double> first(parts * count);
  std::vector<double> second(parts * count);
  withType(matrix.precision(), [&]<class T>(T) {
    forEachTask(groups * parts, [&](Index task) {
      const Index line = task % groups * kLinesAtOnce;
      const Index part = task / groups;
      const Index begin = part * kLengthAtOnce;
      vectorized([&] {
        addMoments(matrix.storage<T>() + layout.offset + line * lineStep + begin * step,
                   std::min(kLinesAtOnce, count - line), lineStep, std::min(kLengthAtOnce, length - begin), step,
                   &first[part * count + line], &second[part * count + line]);
      });
    });
  });

  Lines lines{std::vector<double>(count)};
  const auto k = static_cast<double>(length);
  for (Index line = 0; line < count; ++line) {
    for (Index part = 1; part < parts; ++part) {
      first[line] += first[part * count + line];
      second[line] += second[part * count + line];
    }
    const double mean = first[line] / k;
    const double meanSquare = second[line] / k;
    if (!std::isnormal(meanSquare)) return std::nullopt;
    lines.scales[line] = std::sqrt(meanSquare);
    lines.variation = std::max(lines.variation, std::sqrt(std::max(meanSquare / mean / mean - 1, 0.0)));
  }
  return lines;
}

// The axis of a matrix that is summed over, if it is the only one.
std::optional<int> summedAxisOf(const Operand& factor) {
  if (factor.axes.size() != 2 || factor.axes[0].summed == factor.axes[1].summed) return std::nullopt;
  return factor.axes[0].summed ? 0 : 1;
}

}  // namespace

void LineScales::write(Index position, Index count, double* scales) const {
  const Index size = std::ssize(ofFastAxis);
  for (Index slow = position / size, fast = position % size; count > 0; ++slow, fast = 0) {
    const Index length = std::min(count, size - fast);
    vectorized([=, ofFast = &ofFastAxis[fast], factor = ofSlowAxis[slow]] {
#pragma omp simd
      for (Index i = 0; i < length; ++i) scales[i] = ofFast[i] * factor;
    });
    if (skipsDiagonal && slow >= fast && slow < fast + length) scales[slow - fast] = 0;
    scales += length;
    count -= length;
  }
}

std::optional<LineScales> lineScalesOf(const SumReference& reference) {
  const Case& anyCase = reference.anyCase();
  const SumOp& op = *partOf<SumOp>(anyCase);
  const Index length = sumLengthOf(anyCase);
  if (length < kShortestSum || reference.expected().size() < kFewestElements) return std::nullopt;
  const Operands operands = operandsOf(anyCase);
  const auto [left, right] = factorIndicesOf(operands);
  const std::optional<int> leftAxis = summedAxisOf(operands[left]);
  const std::optional<int> rightAxis = summedAxisOf(operands[right]);
  if (!leftAxis || !rightAxis || !reference.addends().empty()) return std::nullopt;
  // On users' data a scale may be far above its estimate, which only the rounding of the output can make harmless.
  const bool isRounded = formatOf(reference.output().precision).isNarrowFloat();
  if ((hasSources(anyCase) && !isRounded) || !reference.commonTermCount()) return std::nullopt;

  const Factors& factors = reference.factors();
  std::optional<Lines> rows = linesOf(factors.left, *leftAxis);
  std::optional<Lines> columns = left == right ? rows : linesOf(factors.right, *rightAxis);
  if (!rows || !columns) return std::nullopt;
  const double v = rows->variation;
  const double w = columns->variation;
  const double floor = (1 - v * w) / std::sqrt((1 + v * v) * (1 + w * w));
  if (floor < (hasSources(anyCase) ? kLowestFloorOnOwnData : kLowestFloor)) return std::nullopt;
  const auto k = static_cast<double>(length);
  for (double& scale : rows->scales) scale *= std::abs(op.alpha) * std::sqrt(k);
  if (reference.expected().layout().order().back() == 1) std::swap(rows, columns);
  return LineScales{std::move(rows->scales), std::move(columns->scales), isSelfProduct(anyCase), floor};
}

}  // namespace gpuconform
