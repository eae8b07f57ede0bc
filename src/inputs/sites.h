#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/operand.h"
#include "src/support/blocks.h"

namespace gpuconform {

/// Where an element of an operand stands. A line is the set of elements that one sum can draw on: a row of A, a column
/// of B, a channel of an image.
struct Site {
  Index line;
  Index position;  ///< along the line
  Index slot;      ///< among the line's stored elements
  Index slots;
};

/// Sites of elements that follow each other in storage, member by member, so that loops over them vectorise.
struct Sites {
  static constexpr Index kMost = 256;

  Index count = 0;
  std::array<Index, kMost> line;
  std::array<Index, kMost> position;
  std::array<Index, kMost> slot;
  std::array<Index, kMost> slots;
};

/// Collects the sites of consecutive elements, and has their values written a batch at a time.
template <class Write>
class SiteQueue {
 public:
  // `write(sites, element)` gets the number of the first of them.
  SiteQueue(Index firstElement, Write write) : element_(firstElement), write_(write) {}

  // `siteAt(i)` for each i below `count`.
  template <class SiteAt>
  void add(Index count, SiteAt siteAt) {
    for (Index done = 0; done < count;) {
      const Index at = sites_.count;
      const Index taken = std::min(count - done, Sites::kMost - at);
      const auto put = [&](Index i) {
        const Site site = siteAt(done + i);
        sites_.line[at + i] = site.line;
        sites_.position[at + i] = site.position;
        sites_.slot[at + i] = site.slot;
        sites_.slots[at + i] = site.slots;
      };
#pragma omp simd
      for (Index i = 0; i < taken; ++i) put(i);
      done += taken;
      sites_.count += taken;
      if (sites_.count == Sites::kMost) flush();
    }
  }

  void flush() {
    write_(sites_, element_);
    element_ += std::exchange(sites_.count, 0);
  }

 private:
  Sites sites_;
  Index element_;
  Write write_;
};

/// A value takes some nanoseconds, so fewer of them are worth a thread than of other work.
inline constexpr Index kValuesPerBlock = kBlockSize / 4;

using Batch = std::array<double, Sites::kMost>;

inline void store(const Batch& values, Index count, const Array& array, Index first) {
  array.write(first, std::span(values).first(count));
}

/// Writes a value for each site.
using WriteSites = std::function<void(const Sites& sites, double* values)>;

/// The storage of a dense operand, whose lines run along those of `axes` that are summed. Its gaps hold poison.
Array generateDense(const Operand& operand, const std::vector<Axis>& axes, const WriteSites& write);

}  // namespace gpuconform
